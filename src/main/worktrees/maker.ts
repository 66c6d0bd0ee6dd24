import { existsSync, mkdirSync } from 'node:fs'
import { rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasCode } from '../../shared/errors'
import type { Worktree } from '../../shared/project'
import { newId } from '../platform/ids'
import { realPathOf } from '../platform/inside'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { MARK_VARIABLE } from '../platform/processes'
import { endMarked } from '../platform/run-to-end'
import { records } from '../platform/records'
import { addWorktree, checkOutFiles } from './add-worktree'
import { localBranch } from './bases/base'
import type { Bases } from './bases/bases'
import type { Fetched } from './bases/fetcher'
import { remotesOf } from './bases/remote'
import { listBranches, type Branch } from './branches'
import { eraseFolder } from './erase-folder'
import { freshName } from './fresh-name'
import type { GitHooks } from './hooks'
import { planCheckouts, startingPoint, type PlannedCheckout, type WorktreeRequest } from './plan'
import type { Projects } from './projects'
import { createSpares } from './spares'
import { newWorktree, type WorktreeTable } from './table'

/** Written before anything is made, so that the next start can take back what a crash left half-made. */
interface Unfinished {
  id: string
  folder: string
  checkouts: Pick<PlannedCheckout, 'repo' | 'path' | 'branch' | 'start'>[]
}

/** New worktrees that are on disk but not yet saved in the database. */
export interface Draft {
  /** The worktree's folder, then those of the ones it includes. */
  paths: string[]
  /** Where each begins, for making others that begin in the same place. */
  starts?: WorktreeRequest['starts']
  /** Saves the worktrees and returns them. Call it in the transaction that saves whatever needs them. */
  keep(): [Worktree, ...Worktree[]]
  /** Takes everything back, kept or not. Only for a worktree in which nothing has worked yet. */
  undo(): Promise<void>
}

const markOf = ({ id }: Unfinished) => `making-${id}`

export function worktreeMaker(
  platform: Pick<Platform, 'db' | 'events' | 'git' | 'paths'>,
  { projects, table, hooks, bases }: { projects: Projects; table: WorktreeTable; hooks: GitHooks; bases: Bases },
  lifetime: Lifetime,
) {
  const { db, git, paths } = platform
  const spares = createSpares(platform, lifetime)
  const unfinished = records<Unfinished>(db, 'unfinished_worktrees')
  const deletedFrom = records(db, 'shelves').where('folder = ?')
  /** Agents find a conversation by its folder, so a deleted worktree keeps its place. */
  const isTaken = (folder: string) => existsSync(folder) || deletedFrom(folder).length > 0

  async function add(job: Unfinished, checkout: PlannedCheckout, byAgent?: boolean): Promise<void> {
    const { repo, path, branch, start } = checkout
    const commit = start ?? `refs/heads/${branch}`
    const how = start ? ['--no-track', '-b', branch] : []
    const env = { [MARK_VARIABLE]: markOf(job) }
    const spare = await spares.take(repo, commit)
    await addWorktree({ git, hooks }, { repo, path, how, start: start ?? branch, env, byAgent, spare })
    spares.refill(repo, commit)
  }

  /** Moves a checkout of the commit that was known to the one that the fetch has brought. Nothing has run in it yet. */
  async function catchUp(job: Unfinished, request: WorktreeRequest, made: PlannedCheckout, { problem }: Fetched) {
    const { repo, path, branch } = made
    const isMadeNow = ({ name, isRemote }: Branch) => made.start !== null && !isRemote && name === branch
    const branches = (await listBranches(git, repo)).filter((each) => !isMadeNow(each))
    const checkout = { ...made, ...(await startingPoint({ git, bases }, request, { repo, branch, branches })) }
    const { commit, start, upstream, onBase } = checkout
    if (commit !== (made.start ?? localBranch(branches, branch)?.commit)) {
      // Whichever of the two commits a crash leaves the branch on, it is taken back.
      job.checkouts = [...job.checkouts, checkout]
      unfinished.put(job)
      await checkOutFiles(git, { path, env: { [MARK_VARIABLE]: markOf(job) }, byAgent: request.byAgent }, commit)
      spares.refill(repo, commit)
    }
    if (upstream) {
      // `--set-upstream-to` refuses a branch that a single-branch clone would not fetch.
      await git(repo, ['config', `branch.${branch}.remote`, upstream.remote])
      await git(repo, ['config', `branch.${branch}.merge`, `refs/heads/${upstream.branch}`])
    }
    if (!request.branch || !start || upstream || !(problem || !bases.fetches(repo))) return checkout
    const unasked = `${branch} is a new branch. The remote was not asked whether it has one of that name.`
    return { ...checkout, onBase: { ...onBase, baseNote: [unasked, onBase.baseNote].join(' ').trim() } }
  }

  async function erase(job: Unfinished): Promise<void> {
    // The folder goes first, because git refuses to remove a half-made worktree but will forget a missing one.
    await eraseFolder(job.folder)
    for (const { repo, path, branch, start } of job.checkouts.filter((checkout) => existsSync(checkout.repo))) {
      await git.run(repo, ['worktree', 'remove', '--force', '--force', '--', path])
      // The branch is deleted only if it still points where it was made.
      if (start) await git.run(repo, ['update-ref', '-d', `refs/heads/${branch}`, start])
    }
    await rmdir(dirname(job.folder)).catch((error: unknown) => {
      if (!hasCode(error, 'ENOTEMPTY', 'ENOENT')) throw error
    })
    unfinished.delete(job.id)
  }

  function draftOf(job: Unfinished, rows: () => [Worktree, ...Worktree[]]): Draft {
    const repos = job.checkouts.map(({ repo }) => repo)
    const newProjects = repos.filter((repo) => !projects.at(repo))
    let kept: Worktree[] = []
    return {
      paths: job.checkouts.length > 0 ? [...new Set(job.checkouts.map(({ path }) => path))] : [job.folder],
      keep() {
        const worktrees = rows()
        worktrees.forEach(table.add)
        unfinished.delete(job.id)
        kept = worktrees
        return worktrees
      },
      undo: () =>
        table.inRepositories(repos, async () => {
          unfinished.put(job)
          kept.forEach(table.forget)
          for (const project of newProjects.flatMap((repo) => projects.at(repo) ?? [])) {
            const others = table.ofProject(project.id)
            if (others.some(({ kind }) => kind === 'managed')) continue
            others.forEach(table.forget)
            projects.remove(project)
          }
          await erase(job)
        }),
    }
  }

  function rowsOf(
    { name, forkOwner, id }: WorktreeRequest,
    [first, ...included]: PlannedCheckout[],
  ): [Worktree, ...Worktree[]] {
    const row = ({ repo, path, branch, onBase }: PlannedCheckout, includedIn: string | null) =>
      newWorktree({
        projectId: projects.add(repo).id,
        kind: 'managed',
        name,
        path,
        branch,
        ...onBase,
        forkOwner,
        includedIn,
        setup: 'pending',
      })
    if (!first) throw new Error('A worktree needs a repository.')
    const leader = { ...row(first, null), ...(id && { id }) }
    return [leader, ...included.map((checkout) => row(checkout, leader.id))]
  }

  const checkOutKnown = (request: WorktreeRequest) =>
    table.inRepositories(request.repos, async () => {
      // A space in the path breaks node-gyp and make.
      const projectFolder = projects.draft(request.repos[0] ?? '').name.replaceAll(/\s+/g, '-')
      const parent = realPathOf(join(privateFolder(paths.worktrees), projectFolder))
      const [plan] = await Promise.all([
        planCheckouts({ git, bases }, parent, request, isTaken),
        ...request.repos.map(spares.dropIfOutdated),
      ])
      const job: Unfinished = { id: newId(), folder: plan.folder, checkouts: [...plan.checkouts] }
      unfinished.put(job)
      try {
        for (const checkout of plan.checkouts) await add(job, checkout, request.byAgent)
      } catch (error) {
        await erase(job)
        throw error
      }
      return { job, checkouts: plan.checkouts }
    })

  /** The fetch runs beside the checkout, and is waited for outside the repositories' queue. */
  async function make(request: WorktreeRequest): Promise<Draft> {
    const { repos, starts, branch } = request
    const fetching = Promise.all(
      repos.map(async (repo, index) => {
        if (starts?.[index] || remotesOf(repo).length === 0) return null
        const branches = [request.bases?.[index], branch].flatMap((name) => name ?? [])
        // A repository that git cannot read fails the checkout too, which reports it.
        return bases.fetch(repo, { branches, isHurried: true }).catch(() => null)
      }),
    )
    const { job, checkouts } = await checkOutKnown(request).catch(async (error: unknown) => {
      // The base may be a branch that only the fetch brings.
      if (!hasCode(error, 'not-found') || !(await fetching).some(Boolean)) throw error
      return checkOutKnown(request)
    })
    try {
      for (const [index, fetched] of (await fetching).entries()) {
        const made = checkouts[index]
        if (made && fetched)
          checkouts[index] = await table.inRepositories([made.repo], () => catchUp(job, request, made, fetched))
      }
    } catch (error) {
      await table.inRepositories(repos, () => erase(job))
      throw error
    }
    return { ...draftOf(job, () => rowsOf(request, checkouts)), starts: checkouts }
  }

  /** Where a new worktree of one repository would start, once its base has been fetched. It makes nothing. */
  async function plan(request: WorktreeRequest): Promise<PlannedCheckout> {
    const [repo = ''] = request.repos
    const branches = [request.bases?.[0], request.branch].flatMap((name) => name ?? [])
    if (!request.starts?.[0]) await bases.fetch(repo, { branches, isHurried: true })
    const [checkout] = (await planCheckouts({ git, bases }, '/', request, () => false)).checkouts
    if (!checkout) throw new Error('A worktree needs a repository.')
    return checkout
  }

  return {
    make,
    plan,

    makeScratch(this: void, name: string): Draft {
      const path = freshName(join(realPathOf(privateFolder(paths.scratch)), name), isTaken)
      const job = { id: newId(), folder: path, checkouts: [] }
      unfinished.put(job)
      mkdirSync(path)
      return draftOf(job, () => [newWorktree({ projectId: null, kind: 'scratch', name, path })])
    },

    async takeBackUnfinished(): Promise<void> {
      for (const job of unfinished.all()) {
        // git outlives the engine that started it, and may still be checking out.
        await endMarked(markOf(job))
        await erase(job).catch(logFailure(`Taking back ${job.folder}`))
      }
    },
  }
}
