import { existsSync, realpathSync } from 'node:fs'
import { rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasCode, SennitError } from '../../shared/errors'
import type { Worktree } from '../../shared/project'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { isBranchTaken, listBranches, resolveBase } from './branches'
import { freshName } from './fresh-name'
import type { Projects } from './projects'

export type Worktrees = ReturnType<typeof createWorktrees>

export function createWorktrees({ db, events, git, paths }: Platform, projects: Projects) {
  const table = records<Worktree>(db, 'worktrees')
  const ofProject = table.where('projectId = ?')
  // git's own locks make simultaneous changes to one repository fail instead of wait.
  const inRepository = keyedQueue()

  const forget = (worktree: Worktree) =>
    events.commit({ type: 'worktree:removed', worktree }, () => table.delete(worktree.id))

  /** Takes back a `git worktree add`, however far it got. */
  async function erase(repo: string, path: string, branch: string, commit: string): Promise<void> {
    await git.run(repo, ['worktree', 'remove', '--force', '--force', '--', path])
    await rm(path, { recursive: true, force: true })
    await git.run(repo, ['update-ref', '-d', `refs/heads/${branch}`, commit])
    await rmdir(dirname(path)).catch((error: unknown) => {
      if (!hasCode(error, 'ENOTEMPTY', 'ENOENT')) throw error
    })
  }

  return {
    all: () => table.all(),
    ofProject,
    forget,

    get(id: string): Worktree {
      const worktree = table.get(id)
      if (!worktree) throw new SennitError('not-found', `There is no worktree with the id ${id}.`)
      return worktree
    },

    /** A worktree on a fresh branch. `undo` is for a caller that fails before anything has worked in it. */
    create: ({ repo, name, base }: { repo: string; name: string; base?: string }) =>
      inRepository(repo, async () => {
        const branches = await listBranches(git, repo)
        const start = await resolveBase(git, repo, branches, base)
        const branch = freshName(name, (candidate) => isBranchTaken(branches, candidate))
        const folder = join(realpathSync(privateFolder(paths.worktrees)), projects.draft(repo).name)
        const path = join(
          folder,
          freshName(branch, (candidate) => existsSync(join(folder, candidate))),
        )
        try {
          const add = ['worktree', 'add', '--quiet', '--no-track', '-b', branch, '--', path, start.commit]
          await git(repo, ['-c', 'checkout.workers=0', ...add], { hooks: true })
        } catch (error) {
          await erase(repo, path, branch, start.commit)
          throw error
        }
        const wasKnown = projects.at(repo) !== undefined
        const project = projects.add(repo)
        const createdAt = new Date().toISOString()
        const worktree: Worktree = {
          id: newId(),
          projectId: project.id,
          name,
          path,
          branch,
          base: start.name,
          createdAt,
        }
        events.commit({ type: 'worktree:created', worktree }, () => table.put(worktree))
        const undo = () =>
          inRepository(repo, async () => {
            await erase(repo, path, branch, start.commit)
            forget(worktree)
            if (!wasKnown && ofProject(project.id).length === 0) projects.remove(project)
          })
        return { worktree, undo }
      }),
  }
}
