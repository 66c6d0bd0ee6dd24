import type { Item, OperationName, Output, SubjectKindOf, ValidInput } from '../../shared/contract'
import type { Worktree } from '../../shared/project'
import type { Session } from '../../shared/session'

/** Decided by the engine from the token. A shell session is the user, with a session. */
export type Caller = ({ kind: 'user'; session: string | null } | { kind: 'agent'; session: string }) & {
  /** The folder of a command that runs outside any session. */
  cwd?: string
  /** The mark that the engine gave to the calling process, which tells a trigger's command from a person. */
  mark?: string
  /** The machine from which the call was forwarded. */
  via?: string
}

export const USER: Caller = { kind: 'user', session: null }

/** Where a new session is to work. */
export type Place =
  | { kind: 'new-worktree'; repo: string }
  | { kind: 'existing-worktree'; worktree: Worktree }
  | { kind: 'mirror'; source: Session }
  | { kind: 'scratch' }

/** What each kind of subject is once it has been looked up. A repository is its path, and need not be a project yet. */
export interface Subjects {
  engine: null
  session: Session
  sessions: Session[]
  worktree: Worktree
  project: string
  /** Null is the shared store. */
  store: string | null
  checkout: { repo: string; worktree: Worktree | null }
  place: Place
}

export type Subject = Subjects[keyof Subjects]

/** The sessions that a subject is, if it is of either such kind. */
export const sessionsIn = (subject: Subject): Session[] =>
  [subject].flat().filter((each) => typeof each === 'object' && each !== null && 'agent' in each)

export type SubjectOf<Name extends OperationName> = Subjects[SubjectKindOf<Name>]

/** What a transport knows about a call. */
export interface CallContext<Streamed = never> {
  caller: Caller
  /** Fires when the caller cancels or goes away. */
  signal: AbortSignal
  /** The caller will see no more of the output than this. */
  mostCharacters?: number
  /** The key by which another machine's repeat of this call is known. */
  once?: string
  /** Tells a person something beside the result. */
  warn?(this: void, text: string): void
  /** Resolves once the caller can take more. */
  send(this: void, item: Streamed): Promise<void>
}

export interface HandlerContext<Name extends OperationName> extends CallContext<Item<Name>> {
  /** What the operation acts on. The caller's right to it has been checked. */
  subject: SubjectOf<Name>
  /** The calling session's name, or `user`. */
  callerName: string
}

/** A feature supplies some of these; the compiler checks that the engine has them all. */
export type Handlers = {
  [Name in OperationName]: (
    input: ValidInput<Name>,
    context: HandlerContext<Name>,
  ) => Output<Name> | Promise<Output<Name>>
}
