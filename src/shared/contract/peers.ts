import { z } from 'zod'
import type { ConfigValues, ProjectSettings } from '../config-schema'
import type { Change } from '../events'
import type { LeftOut } from '../left-out'
import type { MachineReport } from '../machine'
import type { OnBase, Project, Worktree } from '../project'
import { MAX_REQUEST_BYTES } from '../rpc'
import type { Session } from '../session'
import { nothing, serial, sessionRef, text, word, worktreeRef } from './fields'
import type { Receipt } from './messages'
import { operation, shape } from './operation'
import type { StartedSession } from './sessions'
import type { UpdateResult } from './updates'

/** What one engine tells another of its state: all of it at first, and then the changes. */
export interface News {
  /** The number of the last event that this accounts for. */
  seq: number
  whole?: { sessions: Session[]; worktrees: Worktree[]; projects: Project[]; trashed?: string[] }
  changes?: Change[]
  /** By session, more of its last reply than its card has. */
  replies?: Record<string, string>
}

/** How much more a machine can take on, and what its clock says. */
export interface Pulse {
  now: number
  freeBytes: number
  load: number
  cores: number
}

/** All that a copy of a project takes from the project's own machine. */
export interface CopyUpdate {
  name: string
  /** A transfer that holds the objects which the copy lacks. */
  pack?: string
  /** By full name, each branch's commit, or null if it is gone. */
  refs: Record<string, string | null>
  /** Each remote's HEAD, and the branch that it points at, as in `origin/HEAD` and `origin/main`. */
  heads: Record<string, string>
  /** The branch, or else the commit, whose files its main checkout has. */
  checkout: { branch: string | null; commit: string }
  /** By name, files of the git folder, such as `info/exclude`. */
  gitFiles: Record<string, string | null>
  /** By name, the hooks that a commit has to pass. */
  hooks: Record<string, string | null>
  gitConfig: Record<string, string>
  /** By name, the text of the main checkout's settings files, which need not be committed. */
  ownFiles: Record<string, string | null>
  settings: ProjectSettings & Pick<ConfigValues['repos'][number], 'permissions'>
  /** The hashes of the versions of sennit.toml that a person has approved. */
  approved: string[]
  /** A transfer with the ignored files that set-up copies, if those have changed. */
  copied?: { transfer: string | null; paths: string[] }
}

/** A session that is to be made on another machine, with all that the hub has settled about it. */
export interface GuestSession {
  /** A `session.create` request, with what features have added to it. */
  request: object
  projectId: string
  worktree?: { id: string; branch: string; commit: string; onBase: OnBase; byAgent: boolean; forkOwner?: string }
  luggage?: Luggage
}

/** What a session takes along to another machine, besides its commits. */
export interface Luggage {
  /** Transfers: its uncommitted files, and what is kept outside its worktree. */
  files: string | null
  belongings: string
  absent: string[]
  links: Record<string, string>
  /** The tracked files that git is told to overlook. */
  marks: { assumedUnchanged: string[]; skipped: string[] }
  head: string
  leftOut: LeftOut[]
  conversation: { id: string; transcript: string | null } | null
  /** The first prompt of the copy, if its conversation cannot come along or it was cut off in a turn. */
  opening: string | null
  notes: string
  hadArgs: boolean
  /** The hub fills this in, from the card as it was before the session was stopped. */
  kept?: Pick<Session, 'prompt' | 'summary' | 'finished' | 'unread' | 'lastReply' | 'parent' | 'rivalry' | 'createdAt'>
  inner: { args?: string[]; fullReply: string | null; longPrompt?: string }
}

/** A worktree's files as of now. Its objects come as two packs: the commits, and then what is uncommitted. */
export interface GuestSnapshot {
  head: string
  tree: string
  leftOut: LeftOut[]
  /** It has commits that its base lacks. */
  isAhead: boolean
  /** Why its work cannot be taken as it stands, as in the middle of a merge. */
  obstacle: string | null
}

/** Only its size is checked. A machine trusts its hub, which can log in there, and a forwarded call is validated as it is run. */
const anyObject = <T>() =>
  z.custom<T>(
    (value) => typeof value === 'object' && value !== null && JSON.stringify(value).length < MAX_REQUEST_BYTES,
    {
      error: `It has to be an object within the limit of ${MAX_REQUEST_BYTES.toLocaleString('en')} bytes.`,
    },
  )
const transfer = word.regex(/^\w+$/)
const project = word.regex(/^\w+$/)

/** What engines say to each other. Nobody else may call these. */
export const peerOperations = {
  'peer.pulse': operation({
    description: 'Show that the engine answers.',
    subject: 'engine',
    need: 'peer',
    input: nothing,
    output: shape<Pulse>(),
  }),
  'peer.follow': operation({
    description: 'Stream the sessions that the other engine is to know of.',
    subject: 'engine',
    need: 'peer',
    input: nothing,
    output: shape<null>(),
    stream: shape<News>(),
  }),
  'peer.call': operation({
    description: 'Run an operation for a caller on the other machine. With `once`, a repeat gets the first result.',
    subject: 'engine',
    need: 'peer',
    input: z.strictObject({
      name: word,
      input: anyObject<unknown>(),
      as: z.strictObject({ session: word.nullable(), isUser: z.boolean(), mark: word.optional() }).optional(),
      once: word.optional(),
    }),
    output: shape<{ result: unknown; seq: number }>(),
    stream: shape<unknown>(),
  }),
  'peer.deliver': operation({
    description: 'Take a message for a session, the user or a topic, unless one with this key has been taken.',
    subject: 'engine',
    need: 'peer',
    input: z.strictObject({
      key: word,
      to: z.strictObject({ id: word, name: word }).nullable(),
      topic: word.nullable(),
      message: z.strictObject({
        from: text(300),
        fromId: word.nullable(),
        body: text(1_100_000),
        replyTo: word.nullable(),
        quiet: z.boolean(),
      }),
    }),
    output: shape<Pick<Receipt, 'outlook' | 'note'>>(),
  }),
  'peer.briefing': operation({
    description: "What the project's knowledge base has to tell the calling session.",
    subject: 'engine',
    need: 'peer',
    input: nothing,
    output: shape<string | null>(),
  }),

  'guest.claim': operation({
    description: 'Become a machine of this hub, or confirm that it is one.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ hub: word, name: word, version: word, number: serial, takesOver: z.boolean() }),
    output: shape<null>(),
  }),
  'guest.release': operation({
    description: 'Stop being a machine of this hub.',
    subject: 'engine',
    need: 'hub',
    input: nothing,
    output: shape<null>(),
  }),
  'guest.report': operation({
    description: 'Say which agents are installed and signed in, and what is amiss.',
    subject: 'engine',
    need: 'hub',
    input: nothing,
    output: shape<Pick<MachineReport, 'agents' | 'warnings'>>(),
  }),
  'guest.agent': operation({
    description: "Fail unless an agent can be started. The hub's table for it counts if this machine has none.",
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ name: word, table: anyObject<ConfigValues['agents'][string]>().optional() }),
    output: shape<null>(),
  }),
  'guest.write': operation({
    description: 'Write a piece of a file that a later call names.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ transfer, offset: serial, data: text(1_000_000) }),
    output: shape<null>(),
  }),
  'guest.read': operation({
    description: 'Stream a file that an earlier call has named, in base64, and remove it.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ transfer }),
    output: shape<null>(),
    stream: shape<string>(),
  }),
  'guest.tips': operation({
    description: 'List the commits at the ends of the branches of a copy.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ project }),
    output: shape<string[]>(),
  }),
  'guest.update': operation({
    description: 'Make a copy of a project, or bring it up to date.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ project, update: anyObject<CopyUpdate>() }),
    output: shape<null>(),
  }),
  'guest.start': operation({
    description: 'Start a session that the hub has planned.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ guest: anyObject<GuestSession>() }),
    output: shape<StartedSession>(),
  }),
  'guest.snapshot': operation({
    description: "Stream a worktree's commits and files, less what `haves` hold. `onBase` is recorded first.",
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({
      worktree: worktreeRef,
      haves: z.array(word).max(1000),
      isFresh: z.boolean(),
      onBase: anyObject<OnBase>().optional(),
    }),
    output: shape<GuestSnapshot>(),
    stream: shape<{ pack: 'commits' | 'edits'; data: string }>(),
  }),
  'guest.commit': operation({
    description: "Commit a worktree's uncommitted files.",
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ worktree: worktreeRef, message: text(200_000) }),
    output: shape<{ commit: string; submodules: string[]; leftOut: LeftOut[] }>(),
  }),
  'guest.takeIn': operation({
    description: "Merge a commit into a session's branch.",
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ session: sessionRef, name: text(1000), commit: word }),
    output: shape<UpdateResult>(),
  }),
  'guest.moveTo': operation({
    description: "Move a session's branch from `head` to commits that the hub has written.",
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({
      session: sessionRef,
      head: word,
      move: anyObject<{ to: string; copies: string[]; isMerge: boolean; keepAs?: string; text: string }>(),
    }),
    output: shape<UpdateResult>(),
  }),
  'guest.pack': operation({
    description: 'Stop a session, and pack what it needs on another machine.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ session: sessionRef }),
    output: shape<Luggage>(),
  }),
  'guest.stay': operation({
    description: 'Let a session that was packed for a move run here again.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ session: word, resume: z.boolean() }),
    output: shape<null>(),
  }),
  'guest.succeed': operation({
    description: 'Give the children and the late messages of a session that has moved to its copy.',
    subject: 'engine',
    need: 'hub',
    input: z.strictObject({ original: word, copy: word }),
    output: shape<null>(),
  }),
}
