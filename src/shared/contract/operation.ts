import type { z } from 'zod'

/** What a caller must be allowed in order to call an operation. `engine/access.ts` says who is allowed what. */
export type Need =
  /** See what any agent may see. */
  | 'read'
  /** See what is meant for people, such as reviewers' words and others' inboxes. */
  | 'inspect'
  /** Change what agents share: messages, notes, the store and tasks. */
  | 'write'
  /** Start a session. */
  | 'start'
  /** Add a branch, a commit or files to a repository. */
  | 'branch'
  /** Direct the sessions that are the subject: type, stop, resume, rename, link or delete. */
  | 'control'
  /** Start and direct whole scenarios. */
  | 'orchestrate'
  /** Answer what an agent asks of a person. */
  | 'answer'
  /** Decide what becomes of work: commit, go back, land, publish, dispatch or restore. */
  | 'manage'
  /** Run or approve commands as the user, erase for good, or change Sennit itself. */
  | 'admin'
  /** Be an engine at the other end of a link between machines. */
  | 'peer'
  /** Be the hub of this machine. */
  | 'hub'

/** The kinds of thing that an operation can act on, and the fields of its input that name one. */
interface SubjectFields {
  /** Sennit as a whole. A session or a repository in the input is only a filter or an argument. */
  engine: never
  /** By default, the caller's own. */
  session: 'session'
  /** By default, the caller's children. */
  sessions: 'sessions'
  /** By default, the one that the caller is in. */
  worktree: 'worktree'
  /** By default, the one that the caller is in. */
  project: 'repo'
  /** A project's store, or the shared one. */
  store: 'repo' | 'shared'
  /** A worktree if one is named, or else a project's main checkout. */
  checkout: 'repo' | 'worktree'
  /** Where a new session is to work. */
  place: 'repo' | 'worktree' | 'mirror' | 'inPlace' | 'noRepo'
}

export type SubjectKind = keyof SubjectFields

/** The kinds for which an input has the fields. */
type NamedBy<Input> = { [Kind in SubjectKind]: SubjectFields[Kind] extends keyof Input ? Kind : never }[SubjectKind]

/** Carries a type that exists only for the compiler. */
export interface Shape<T> {
  readonly type?: T
}

export function shape<T>(): Shape<T> {
  return {}
}

export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
  Item = unknown,
  Subject extends SubjectKind = SubjectKind,
> {
  description: string
  subject: Subject
  need: Need
  /** The name under which agents get it as an MCP tool. */
  tool?: string
  /** It may block for long. Its tool answers "still running" before the agent gives up on it. */
  waits?: boolean
  input: Input
  output: Shape<Output>
  /** What it sends while it runs. */
  stream?: Shape<Item>
}

export function operation<Input extends z.ZodObject, Output, Subject extends NamedBy<Input['shape']>, Item = never>(
  declaration: Operation<Input, Output, Item, Subject>,
): Operation<Input, Output, Item, Subject> {
  return declaration
}
