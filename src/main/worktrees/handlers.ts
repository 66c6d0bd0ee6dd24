import type { Handlers } from '../platform/handlers'
import type { Platform } from '../platform/platform'
import { defaultBranch, listBranches } from './branches'
import { openInEditor } from './editor'
import { completeFolder } from './folders'
import type { Projects } from './projects'
import type { Worktrees } from './worktrees'

export function worktreeHandlers(services: Platform & { projects: Projects; worktrees: Worktrees }) {
  const { git, projects, worktrees } = services
  return {
    'project.add': async ({ path }) => projects.add(await projects.locate(path)),
    'project.list': () => projects.all(),
    async 'project.branches'({ repo }) {
      const branches = await listBranches(git, await projects.locate(repo), { recentFirst: true })
      return {
        branches: branches.filter(({ target }) => !target).map(({ name }) => name),
        defaultBase: defaultBranch(branches)?.name ?? '',
      }
    },
    'folder.list': ({ path }) => completeFolder(path),
    async 'worktree.openInEditor'({ worktree }) {
      await openInEditor(services, worktrees.get(worktree).path)
      return null
    },
  } satisfies Partial<Handlers>
}
