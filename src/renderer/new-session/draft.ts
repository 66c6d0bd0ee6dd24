import { create } from 'zustand'
import type { Permissions } from '../../shared/session'
import { openDialog, viewedSession } from '../app/navigation'

/** An empty field takes its default. */
interface Draft {
  prompt: string
  name: string
  project: string
  agent: string
  model: string
  permissions: Permissions | ''
  base: string
}

/** Outlasts the dialog, so that a stray Escape loses nothing. */
export const useDraft = create<Draft>(() => ({
  prompt: '',
  name: '',
  project: '',
  agent: '',
  model: '',
  permissions: '',
  base: '',
}))

export function chooseProject(project: string): void {
  if (project !== useDraft.getState().project) useDraft.setState({ project, base: '' })
}

/** The project and agent stay for the next session. Wider permissions are never carried over unasked. */
export function clearDraft(): void {
  useDraft.setState({ prompt: '', name: '', base: '', permissions: '' })
}

export function newSession(project = viewedSession()?.projectId): void {
  if (project) chooseProject(project)
  openDialog('new-session')
}
