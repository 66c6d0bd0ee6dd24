import { hasCode } from '../../../shared/errors'
import { openSession, useNavigation, viewedSession } from '../navigation'
import { call } from '../../engine/connection'
import { engineState } from '../../engine/store'
import { openDocument } from '../tasks/tasks-state'
import { attempt, toast } from '../../ui/toasts'

function viewedProject() {
  const { project: routed, worktree } = useNavigation.getState().route
  const { projects, worktrees } = engineState()
  const project = routed ?? (viewedSession() ?? worktrees.find(({ id }) => id === worktree))?.projectId
  return projects.find(({ id }) => id === project)
}

async function openNamed(name: string): Promise<void> {
  const project = viewedProject()
  try {
    if (project)
      return openDocument(project.id, (await call('kb.show', { repo: project.path, slug: name, commits: false })).slug)
  } catch (error) {
    if (!hasCode(error, 'not-found')) throw error
  }
  const session = engineState().sessions.find((each) => each.name.toLowerCase() === name.toLowerCase())
  if (session) openSession(session.id)
  else toast({ text: `Nothing is called "${name}".` })
}

/** Opens the document of the project in view, or else the session of that name. A task's session often has its name. */
export function openWikilink(target: string): void {
  const name = target.replace(/[|#].*/, '').trim()
  if (name.startsWith('code:')) toast({ text: `\`${name}\` names code. Agents get it with the task's context.` })
  else attempt(() => openNamed(name))
}
