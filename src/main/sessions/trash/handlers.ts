import { SennitError } from '../../../shared/errors'
import type { Handlers } from '../../platform/handlers'
import type { SessionNeeds, Sessions } from '../sessions'
import type { Trash } from './trash'

export function trashHandlers(services: SessionNeeds & { sessions: Sessions; trash: Trash }) {
  const { projects, worktrees } = services
  const { store } = services.sessions
  return {
    async 'project.remove'({ repo }) {
      const project = projects.at(await projects.locate(repo))
      if (!project)
        throw new SennitError('not-found', `${repo} is not a project.`, { hint: 'See `sennit project list`.' })
      const names = store.all().flatMap((session) => (session.projectId === project.id ? [session.name] : []))
      if (names.length > 0)
        throw new SennitError('conflict', `${project.name} still has sessions: ${names.join(', ')}.`)
      worktrees.ofProject(project.id).forEach(worktrees.forget)
      projects.remove(project)
      return project
    },
  } satisfies Partial<Handlers>
}
