import { FolderMinus, Plus } from 'lucide-react'
import type { MouseEvent } from 'react'
import type { Project } from '../../shared/project'
import { navigate, openDialog } from '../app/navigation'
import { desktop } from '../desktop'
import { call } from '../engine/connection'
import { chooseProject, newSession } from '../new-session/draft'
import { openMenu } from '../ui/menu'
import { attempt, toast } from '../ui/toasts'

export async function addProjectAt(path: string): Promise<void> {
  const { id, name } = await call('project.add', { path })
  chooseProject(id)
  toast({ text: `Added ${name}.` })
}

export function addDroppedProjects(paths: string[]): void {
  for (const path of paths) attempt(() => addProjectAt(path))
}

/** A browser cannot name a folder on the engine's machine, so there the path is typed. */
export async function addProject(): Promise<void> {
  if (!desktop) return openDialog('add-project')
  const path = await desktop.chooseFolder()
  if (path) await addProjectAt(path)
}

export async function removeProject({ path, name }: Project): Promise<void> {
  await call('project.remove', { repo: path })
  toast({ text: `Removed ${name}. Its files stay.`, action: { title: 'Undo', run: () => addProjectAt(path) } })
}

export async function startDemo(): Promise<void> {
  navigate({ screen: 'board' })
  await call('demo.start', {})
}

export function openProjectMenu(event: MouseEvent, project: Project): void {
  openMenu(event, project.name, [
    { title: 'New session', icon: Plus, run: () => attempt(() => newSession(project.id)) },
    { title: 'Remove project', icon: FolderMinus, run: () => attempt(() => removeProject(project)) },
  ])
}
