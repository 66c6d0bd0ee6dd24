import { FolderMinus, FolderSearch, GitBranch, GitBranchPlus, Plus, Settings } from 'lucide-react'
import type { MouseEvent } from 'react'
import type { Project } from '../../../shared/project'
import { navigate, openDialog, openWorktree } from '../navigation'
import { desktop } from '../../ui/desktop'
import { call } from '../../engine/connection'
import { chooseProject, newSession } from '../new-session/draft'
import { updateAllAction } from '../sessions/update-actions'
import { openMenu } from '../../ui/menu'
import { attempt, toast } from '../../ui/toasts'
import { confirmFirst } from '../confirm'
import type { Action } from '../action'

export async function addProjectAt(path: string): Promise<void> {
  const { id, name } = await call('project.add', { path })
  chooseProject(id)
  toast({ text: `Added ${name}.` })
  if ((await call('project.settings', { repo: id })).proposal) openDialog('project-settings', id)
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

export async function moveProjectTo(id: string, folder: string): Promise<void> {
  const { name, path } = await call('project.move', { repo: id, path: folder })
  toast({ text: `${name} is now in ${path}.` })
}

/** Asks where a project's repository has moved to. */
export function locateAction({ id }: Project) {
  async function run(): Promise<void> {
    if (!desktop) return openDialog('locate-project', id)
    const path = await desktop.chooseFolder()
    if (path) await moveProjectTo(id, path)
  }
  return { title: 'Locate repository', icon: FolderSearch, run }
}

async function removeProject({ path, name }: Project): Promise<void> {
  await call('project.remove', { repo: path })
  toast({ text: `Removed ${name}. Its files stay.`, action: { title: 'Undo', run: () => addProjectAt(path) } })
}

export async function startDemo(): Promise<void> {
  navigate({ screen: 'board' })
  await call('demo.start', {})
}

export const isDemo = ({ path }: Project) => path.endsWith('/demo/sennit-demo')

export function removeDemo(): void {
  confirmFirst({
    title: 'Remove the demo?',
    text: 'Its sessions, its sample repository and its scripted agent go for good. You can start it again at any time.',
    answer: 'Remove the demo',
    run: () => call('demo.remove', {}),
  })
}

async function openMainCheckout({ path }: Project): Promise<void> {
  const main = (await call('worktree.list', { repo: path })).find(({ kind }) => kind === 'main')
  if (main) openWorktree(main.id)
}

export function projectActions(project: Project): Action[] {
  return [
    ...(project.missing ? [locateAction(project)] : []),
    { title: 'New session', icon: Plus, run: () => newSession(project.id, {}) },
    { title: 'New worktree', icon: GitBranchPlus, run: () => openDialog('new-worktree', project.id) },
    { title: 'Main checkout', icon: GitBranch, run: () => openMainCheckout(project) },
    { title: 'Project settings', icon: Settings, run: () => openDialog('project-settings', project.id) },
    updateAllAction(project),
    isDemo(project)
      ? { title: 'Remove the demo', icon: FolderMinus, run: removeDemo }
      : { title: 'Remove project', icon: FolderMinus, risk: 'single', run: () => removeProject(project) },
  ]
}

export function openProjectMenu(event: MouseEvent, project: Project): void {
  openMenu(event, project.name, projectActions(project))
}
