export const STATUSES = ['running', 'waiting', 'done', 'idle', 'stopped'] as const
export type Status = (typeof STATUSES)[number]

/** Narrowest first. */
export const PERMISSIONS = ['plan', 'ask', 'edits', 'auto', 'bypass'] as const
export type Permissions = (typeof PERMISSIONS)[number]

export interface Attention {
  /** `pull-request` is not about the agent, which is at rest and can be given work. */
  kind: 'permission' | 'question' | 'error' | 'setup' | 'crashed' | 'pull-request'
  /** One sentence, such as "Wants to run a command". */
  text: string
  /** What the sentence is about, to show in full as code: the command, the edit, the end of the output. */
  detail?: string
  /** The choices a question offers. */
  options?: string[]
  /** `session.answer` can answer it. Anything else is answered in the terminal. */
  answerable?: boolean
  /** What "always allow" would cover, such as `run a command: npm test`. */
  rule?: string
  /** `detail` is a plan. Allowing it has it carried out, and denying it sends it back. */
  isPlan?: boolean
  /** Differs for each need, and stays the same while details about one need arrive. */
  id: string
}

/** A terminal beside the agent's own. */
export interface Tab {
  terminal: string
  kind: 'shell' | 'run'
  title: string
  /** The command of a run tab has ended. Its output stays, and `tab.open` starts it again. */
  ended?: boolean
}

export interface Landing {
  state: 'queued' | 'checking' | 'landed' | 'conflict' | 'check-failed' | 'refused' | 'cancelled'
  /** What came of it, in a sentence, and for a failed check the end of its output. */
  text: string
}

/** A run of the project's check on a session's files, without landing them. */
export interface Check {
  state: 'running' | 'passed' | 'failed'
  /** One sentence. `check.output` has what the check printed. */
  text: string
}

/** Sessions that were given one prompt on one commit, so that one of them can be picked. */
export interface Rivalry {
  id: string
  name: string
  /** This session is no rival. It was asked which of them did best. */
  isJudge?: boolean
  /** For a judge, the tree of the files that it was given of each rival. */
  judged?: Record<string, string>
}

export interface Session {
  /** Also names the agent's terminal. */
  id: string
  name: string
  /** The machine that it runs on, or null for this one. Its paths and its pid are that machine's. */
  machine: string | null
  /** Its machine is out of reach, and this is how the session was at that time. */
  staleSince?: string
  /** It has been stopped for a move, and its copy is starting on another machine. */
  isMoving?: boolean
  agent: string
  /** Its agent is `shell` or extends it. This stays so whatever becomes of the config. */
  isShell: boolean
  model: string | null
  effort: string | null
  /** Null leaves the agent's own setting in force. */
  permissions: Permissions | null
  status: Status
  attention: Attention | null
  /** Has a result that nobody has cleared. Outlasts the process. */
  finished: boolean
  /** Nobody has looked at that result. */
  unread: boolean
  /** Its agent was ended after a long rest, and is resumed by a message or a look. The status stays. */
  asleep: boolean
  /** It has hit a usage limit or an overloaded model, and continues by itself at this time. */
  pausedUntil: string | null
  /** While it is paused, the cause and the agent's words for it. */
  pause?: { kind: 'limit' | 'overload'; text: string }
  /** Why there is no process. `interrupted` is a reboot or the end of the engine. */
  stopReason: 'exited' | 'stopped' | 'interrupted' | null
  /** The line set with `sennit status`, and until then the title of its task. */
  summary: string | null
  /** What it is doing now ("Edit src/a.ts"), or why it stopped doing it ("Interrupted"). */
  activity: string | null
  /** The start of the first prompt. */
  prompt: string | null
  /** The start of the last reply; `session.wait` returns all of it. */
  lastReply: string | null
  /** The end of that reply, while it is a result and asks something there. */
  closingQuestion?: string
  projectId: string | null
  /** The path of the project's main checkout. */
  repo: string | null
  worktreeId: string
  worktreePath: string
  /** The folder of that worktree in which its agent starts, if that is not the top. */
  dir?: string
  branch: string | null
  /** The worktrees of the other repositories it works in. */
  includes: { name: string; path: string }[]
  /** Other worktrees that it may read, or with `write` also change. */
  links: { worktreeId: string; write: boolean }[]
  /** What started it, when that was no person or agent: a scenario, by id, in which it has a role, or a trigger. */
  origin: { scenario?: string; role?: string; trigger?: string } | null
  /** A landing under way; `landed` while its base holds all its work; or the last failure, until its work changes. */
  landing: Landing | null
  /** Null unless its files, as they are now, have been checked or are being. */
  check: Check | null
  /** How many commits of its base it lacks. Null without a base, and until that has been measured. */
  behind: number | null
  /** The slug of the task it was started on. */
  task: string | null
  /** Messages that it has not yet taken in. */
  queuedMessages: number
  /** The id of the session whose worktree it sees, read-only. */
  mirrorOf: string | null
  /** The id of the session it was forked from. */
  forkOf: string | null
  rivalry?: Rivalry
  /** The id of the session that started this one. */
  parent: string | null
  /** Says that its agent refused to continue the conversation, and runs on a new one. Gone once the process has ended. */
  lostConversation?: string
  /** Says that a policy keeps its agent from Sennit's tools. Gone once the process has ended. */
  withoutTools?: string
  pid: number | null
  exitCode: number | null
  tabs: Tab[]
  createdAt: string
  /** When the status or attention last changed. */
  changedAt: string
}

export const COLUMNS = ['attention', 'running', 'done', 'idle'] as const
export type Column = (typeof COLUMNS)[number]

/** Anything blocked on a person outranks what the process is doing. */
export function columnOf({ status, attention, finished }: Session): Column {
  if (attention) return 'attention'
  if (status === 'running') return 'running'
  return finished ? 'done' : 'idle'
}

/** It is at work, or halfway through its work and waiting for a person. */
export const isBusy = ({ status }: Pick<Session, 'status'>) => status === 'running' || status === 'waiting'

/** It has not come to the end of what it was asked, though it may be paused. */
export const isUnderWay = (session: Session) => isBusy(session) || session.pausedUntil !== null

/** Its status, or `paused`. */
export const stateOf = ({ status, pausedUntil }: Session) => (pausedUntil ? 'paused' : status)

/** Its attention, unless that is only about its pull request. */
export const agentNeedOf = ({ attention }: Session) => (attention?.kind === 'pull-request' ? null : attention)

/** Its landing is waiting or running. */
export const isLanding = ({ landing }: Session) => landing?.state === 'queued' || landing?.state === 'checking'

/** It has finished, and nobody has decided what becomes of its work. */
export const awaitsReview = (session: Session) =>
  columnOf(session) === 'done' &&
  !session.isShell &&
  !session.rivalry?.isJudge &&
  !isLanding(session) &&
  session.landing?.state !== 'landed'

/** The id that a session shares with its rivals, if it has had any. */
export const contestOf = ({ rivalry }: Session) => (rivalry?.isJudge ? undefined : rivalry?.id)

/** Sorts `api-2` before `api-10`. */
export const byName = (a: Session, b: Session) => a.name.localeCompare(b.name, 'en', { numeric: true })

/** It has a process, or gets one back by itself when it is wanted. */
export const isPresent = ({ pid, asleep }: Session) => pid !== null || asleep

/** A shell does, unless it is in a mirror: as the user, that one could have the engine do its writing. */
export const actsAsUser = ({ isShell, mirrorOf }: Session) => isShell && !mirrorOf

export const ORCHESTRATOR = 'orchestrator'

export const MAX_NAME_LENGTH = 64

/** Why a session cannot have this name, or null if it can. A name is also a folder, a branch and a shell word. */
export function nameProblem(name: string): string | null {
  if (name.length === 0 || name.length > MAX_NAME_LENGTH) return `A name has 1 to ${MAX_NAME_LENGTH} characters.`
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(name) || /\.\.|\.$|\.lock$/.test(name)) {
    return 'A name starts with a letter or digit and holds only letters, digits, "-", "_" and single inner dots.'
  }
  return /^(user|sennit)$/i.test(name)
    ? `"${name}" names a sender of messages, so no session can have that name.`
    : null
}
