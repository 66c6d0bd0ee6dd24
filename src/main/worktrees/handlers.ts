import type { Handlers } from '../platform/handlers'
import type { Platform } from '../platform/platform'
import { defaultBranch, listBranches } from './branches'
import { completeFolder } from './folders'
import type { Projects } from './projects'
import type { Worktrees } from './worktrees'

export function worktreeHandlers(services: Platform & { projects: Projects; worktrees: Worktrees }) {
  const { git, projects, worktrees } = services
  return {
    'project.add': async ({ path }) => {
      const project = projects.add(await projects.locate(path))
      await worktrees.refresh(project)
      return project
    },
    'project.list': () => projects.all(),
    async 'project.branches'({ repo }) {
      const branches = await listBranches(git, await projects.locate(repo), { recentFirst: true })
      return {
        branches: branches.filter(({ target }) => !target).map(({ name }) => name),
        defaultBase: defaultBranch(branches)?.name ?? '',
      }
    },
    'folder.list': ({ path }) => completeFolder(path),
    async 'worktree.list'({ repo }) {
      const path = repo && (await projects.locate(repo))
      const chosen = projects.all().filter((project) => !path || project.path === path)
      await Promise.all(chosen.map(worktrees.refresh))
      return path ? chosen.flatMap(({ id }) => worktrees.ofProject(id)) : worktrees.all()
    },
  } satisfies Partial<Handlers>
}
