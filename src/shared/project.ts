import { counted } from './counted'

export interface Project {
  id: string
  name: string
  /** The main checkout. For a project that exists only on another machine, as in `box:/home/me/api`. */
  path: string
  machine?: string
  /** It is a copy of the hub's project with the same id, which has the knowledge base and does the landing. */
  isCopy?: boolean
  /** The repository is no longer at that path. */
  missing?: boolean
  /** Why its last fetch failed, and when one last worked. Absent once one succeeds. */
  fetchFailure?: { problem: string; fetchedAt: string | null }
  createdAt: string
}

export interface Worktree {
  id: string
  /** Null for a scratch folder. */
  projectId: string | null
  /** Sennit made the `managed` and `scratch` ones, and never removes any other. */
  kind: 'managed' | 'scratch' | 'main' | 'external'
  name: string
  path: string
  /** The machine that has it, unless that is this one. */
  machine?: string
  /** Null on a detached HEAD and in a scratch folder. */
  branch: string | null
  /** The branch or commit that it is compared with and lands on. */
  base: string | null
  /** When its base is another session's branch: that one's base, and so on down the stack. */
  basesBelow?: string[]
  /** Commits that it took from its base. They are not its own work, even if the base no longer has them. */
  baseCommits?: string[]
  /** Those that it took once its base held work of its own. They count only for as long as the base keeps that work. */
  baseCommitsOverOwn?: string[]
  /** What has been seen as its own work, newest first: the commits of `head` that `taken` lacks. */
  ownRanges?: { head: string; taken: string[] }[]
  /** The commit it began on, if that was work to carry on: an existing branch, a pull request or a fork's source. */
  startedOn?: string
  /** Its work is to become a pull request, so it takes nothing from its base that has not been pushed. */
  upstreamOnly?: boolean
  /** What is unusual about where it started, or why its base has changed. The next update removes it. */
  baseNote?: string
  /** Whose fork its code is from, until a person has agreed that it may run. */
  forkOwner?: string
  /** The id of the worktree this one was made beside, because that one's repository includes this one's. */
  includedIn: string | null
  /** How far it is from its base, uncommitted work included. Null until it has been measured. */
  changes: { files: number; added: number; removed: number; ahead: number } | null
  /** What it would really conflict with if merged now, uncommitted edits included. A null id is its base. */
  conflicts: { worktreeId: string | null; files: string[] }[]
  /** Why its last checkpoint could not be taken. Absent once one succeeds. */
  checkpointFailure?: string
  /** What the repository's `post-checkout` hook said when it failed there. Absent once it has succeeded. */
  hookFailure?: string
  /** Why the agent that was last started there lacks the variables of its `.envrc`. */
  envrcFailure?: string
  /** Why its teardown failed or was left out, the last time that it went to the trash. */
  teardownFailure?: string
  /** Its folder was removed behind Sennit's back. */
  missing: boolean
  /** The first of the ten ports reserved for it, once something has run there. */
  port: number | null
  /** Null when there is nothing left to do. Its sessions wait for it. */
  setup: 'pending' | 'approval' | 'running' | 'failed' | null
  createdAt: string
}

/** What a worktree records about its base. */
export type OnBase = Pick<
  Worktree,
  'base' | 'basesBelow' | 'baseCommits' | 'baseCommitsOverOwn' | 'ownRanges' | 'startedOn' | 'upstreamOnly' | 'baseNote'
>

export function onBaseOf(worktree: OnBase): OnBase {
  const { base, basesBelow, baseCommits, baseCommitsOverOwn, ownRanges, startedOn, upstreamOnly, baseNote } = worktree
  return { base, basesBelow, baseCommits, baseCommitsOverOwn, ownRanges, startedOn, upstreamOnly, baseNote }
}

/** The id of the worktree that includes this one, or else its own. Sessions and set-up go by that id. */
export const groupIdOf = ({ id, includedIn }: Worktree) => includedIn ?? id

/** The terminal that shows a worktree's set-up. */
export const setupTerminal = (worktreeId: string) => `setup-${worktreeId}`

/** The terminal of a worktree's `run` command. */
export const runTerminal = (worktreeId: string) => `run-${worktreeId}`

/** The id of the session or the worktree that a terminal belongs to. */
export const ownerOfTerminal = (terminal: string) => terminal.replace(/^(setup|run)-/, '').split('-')[0] ?? ''

export const SCRIPT_KEYS = ['prepare', 'setup', 'run', 'check', 'teardown'] as const
export type ScriptKey = (typeof SCRIPT_KEYS)[number]

/** How often a check that fails after a turn goes back to the agent in a row, unless the project says otherwise. */
export const DEFAULT_CHECK_RETRIES = 3

/** How a repository's worktrees are made ready, run and checked. config.toml outranks the repository's own file. */
export interface ProjectCommands extends Record<ScriptKey, string | null> {
  copy: string[]
  /** The repository's sennit.toml, if it has one. Nothing in it counts until this exact content is approved. */
  file: { path: string; content: string; hash: string; approved: boolean; problem: string | null } | null
}

export interface ChangedFile {
  path: string
  /** Before a rename. */
  oldPath: string | null
  kind: 'added' | 'modified' | 'deleted' | 'renamed'
  added: number
  removed: number
  binary: boolean
  /** Changes whenever either side of the file does. */
  version: string
}

export function diffSizeOf(files: ChangedFile[]): { files: number; added: number; removed: number } {
  const total = (side: 'added' | 'removed') => files.reduce((sum, file) => sum + file[side], 0)
  return { files: files.length, added: total('added'), removed: total('removed') }
}

/** The `hookFailure` of a worktree whose hook was left out on purpose. */
export const HOOK_NOT_RUN =
  'The post-checkout hook was not run, because an agent asked for this worktree on code other than the default branch.'

/** Says that a base may be out of date, and by how much. Null if the fetch worked. */
export function staleBaseWarning({ problem, fetchedAt }: { problem: string | null; fetchedAt: string | null }) {
  const age = fetchedAt && `was last fetched ${ageInWords(Date.now() - Date.parse(fetchedAt))} ago`
  return problem && `The base ${age ?? 'is as old as your own last fetch'}. ${problem}`
}

export const fetchWarningOf = ({ fetchFailure }: Project) => (fetchFailure ? staleBaseWarning(fetchFailure) : null)

function ageInWords(ms: number): string {
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 1) return 'under a minute'
  if (minutes < 120) return counted(minutes, 'minute')
  return minutes < 48 * 60 ? counted(Math.floor(minutes / 60), 'hour') : counted(Math.floor(minutes / 1440), 'day')
}
