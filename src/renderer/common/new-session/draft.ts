import { create } from 'zustand'
import type { Worktree } from '../../../shared/project'
import type { Permissions } from '../../../shared/session'
import { useBoard } from '../board/board-state'
import { openDialog, useNavigation, viewedSession } from '../navigation'

export type PlaceMode = 'new' | 'github' | 'branch' | 'worktree' | 'in-place' | 'no-repo'

/** An empty field takes its default. */
export interface SessionDraft {
  prompt: string
  attached: File[]
  name: string
  project: string
  /** The machine to run on. */
  on: string
  agent: string
  model: string
  effort: string
  /** Arguments for the agent's program, as they would be typed in a shell. */
  args: string
  permissions: Permissions | ''
  mode: PlaceMode
  base: string
  branch: string
  worktree: string
  allowConcurrent: boolean
  /** The folder of the repository in which the agent starts. */
  dir: string
  /** Other agents that get the same prompt, and how often each agent does. */
  against: string[]
  attempts: number
  /** The slug of the task to start on. */
  task: string
  /** The issue or pull request to start on. */
  onGitHub: { kind: 'issue' | 'pr'; reference: string } | null
  /** The conversation from outside Sennit to carry on, once the user has asked to pick one. */
  outside: { id: string | null } | null
}

const OWN_WORKTREE = {
  mode: 'new',
  base: '',
  branch: '',
  worktree: '',
  allowConcurrent: false,
  dir: '',
  against: [],
  attempts: 1,
  task: '',
  onGitHub: null,
  outside: null,
} satisfies Partial<SessionDraft>

/** The New session form's fields. They outlast the dialog, so that a stray Escape loses nothing. */
export const useSessionDraft = create<SessionDraft>(() => ({
  prompt: '',
  attached: [],
  name: '',
  project: '',
  on: '',
  agent: '',
  model: '',
  effort: '',
  args: '',
  permissions: '',
  ...OWN_WORKTREE,
}))

export function chooseProject(project: string): void {
  useSessionDraft.setState((draft) =>
    project === draft.project ? draft : { project, ...OWN_WORKTREE, mode: draft.mode },
  )
}

/** The project, machine and agent stay for the next session. Wider permissions, arguments and shared folders never carry over unasked. */
export function clearDraft(): void {
  useSessionDraft.setState({ prompt: '', attached: [], name: '', permissions: '', args: '', ...OWN_WORKTREE })
}

/** That of the session on screen, or the one that the board is filtered by. */
function projectInView(): string | null | undefined {
  return useNavigation.getState().route.screen === 'board' ? useBoard.getState().project : viewedSession()?.projectId
}

/** Opens the New session dialog. An earlier choice of where to work is kept only if a prompt was typed with it. */
export function newSession(project = projectInView(), place?: Partial<SessionDraft>): void {
  if (project) chooseProject(project)
  if (place || !useSessionDraft.getState().prompt) useSessionDraft.setState({ ...OWN_WORKTREE, ...place })
  // A kept draft must not claim the task that it was first opened for.
  else useSessionDraft.setState({ task: '' })
  openDialog('new-session')
}

export function newSessionIn({ id, kind, projectId }: Worktree): void {
  newSession(projectId, kind === 'main' ? { mode: 'in-place' } : { mode: 'worktree', worktree: id })
}
