import type { Machine } from './machine'
import type { Project, Worktree } from './project'
import type { Session, Status } from './session'
import type { ConfigState } from './settings'
import type { MessageChange } from './contract/messages'
import type { DocumentChange } from './contract/documents'
import type { AnswerChange } from './contract/answers'
import type { KbChange } from './contract/kb'
import type { KbWorkChange } from './contract/kb-work'
import type { TriggerChange } from './contract/triggers'
import type { ScenarioChange } from './contract/scenarios'
import type { CheckpointChange } from './contract/changes'
import type { PullRequestChange } from './contract/pull-requests'
import type { MachineChange } from './contract/machines'
import type { UsageChange } from './contract/usage'

/** Each carries the whole new state of what changed. A change of status is named after the new status. */
export type Change =
  | { type: 'session:created' | 'session:updated' | 'session:deleted' | `session:${Status}`; session: Session }
  | { type: 'project:added' | 'project:updated' | 'project:removed'; project: Project }
  /** It was re-pointed, and `from` is the path that it had. */
  | { type: 'project:moved'; project: Project; from: string }
  | { type: 'worktree:created' | 'worktree:updated' | 'worktree:removed'; worktree: Worktree }
  /** Nothing with these ids can come back, so whatever is kept under them can go. */
  | { type: 'trash:erased'; entryId: string; sessionId: string | null; worktreeIds: string[] }
  | MessageChange
  | DocumentChange
  | AnswerChange
  | KbChange
  | KbWorkChange
  | TriggerChange
  | ScenarioChange
  | CheckpointChange
  | PullRequestChange
  | UsageChange
  | MachineChange
  | { type: 'config:changed'; config: ConfigState }
  /** The PTY host has stopped answering, or answers again. */
  | { type: 'host:changed'; answering: boolean }
  /** The database is not the one that the engine last used. The numbers that the other one gave out are skipped. */
  | { type: 'database:replaced' }

/** `on` is the machine where it happened, unless that is this one. */
export type SennitEvent = Change & { seq: number; at: string; on?: string }

/** What every client shows, as of event `seq`. */
export interface EngineState {
  seq: number
  /** The time of that event, if there has been one. */
  at?: string
  projects: Project[]
  worktrees: Worktree[]
  sessions: Session[]
  machines: Machine[]
  config: ConfigState
}

function put<T extends { id: string }>(items: T[], item: T, removed: boolean): T[] {
  if (removed) return items.filter(({ id }) => id !== item.id)
  const index = items.findIndex(({ id }) => id === item.id)
  return index < 0 ? [...items, item] : items.with(index, item)
}

/** What an event does not touch keeps its identity, so views can compare by reference. */
export function applyEvent(state: EngineState, event: SennitEvent): EngineState {
  const next = { ...state, seq: event.seq, at: event.at }
  if ('session' in event) next.sessions = put(state.sessions, event.session, event.type === 'session:deleted')
  else if ('project' in event) next.projects = put(state.projects, event.project, event.type === 'project:removed')
  else if ('worktree' in event) next.worktrees = put(state.worktrees, event.worktree, event.type === 'worktree:removed')
  else if ('config' in event) next.config = event.config
  else if ('machine' in event) {
    const others = state.machines.filter(({ name }) => name !== event.machine.name)
    const all = event.type === 'machine:removed' ? others : [...others, event.machine]
    next.machines = all.toSorted((a, b) => a.name.localeCompare(b.name))
  }
  return next
}
