import { appendFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import { onBaseOf, type OnBase, type Project, type Worktree } from '../../shared/project'
import { createLifetime } from '../platform/lifetime'
import { realPathOf } from '../platform/inside'
import { logFailure } from '../platform/log'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import { commitOf, isAncestor, isBranchTaken, listBranches, USUAL_DEFAULTS } from '../worktrees/branches'
import { freshName } from '../worktrees/fresh-name'
import { repositoryAt } from '../worktrees/layout'
import { listWorktrees } from '../worktrees/listing'
import { snapshotFrom, type Snapshot } from '../worktrees/snapshot'
import { newWorktree } from '../worktrees/table'
import type { Worktrees } from '../worktrees/worktrees'
import { knownAmong, takePack } from './packs'
import { commit as commitId } from './reported'

const ids = z.object({ head: commitId, tree: commitId })

type Needs = Pick<Platform, 'db' | 'git' | 'events' | 'paths' | 'peers' | 'transfers'> & { worktrees: Worktrees }
type Foreign = Pick<Worktree, 'id' | 'name' | 'branch' | 'forkOwner'> & OnBase & { machine: string }

export type StandIns = ReturnType<typeof createStandIns>

/**
 * Gives the hub a worktree without files for each one that another machine has of its projects. It has the same id, the
 * same commits and a branch here, so the radar, landing, pull requests and tasks treat it like any other.
 */
export function createStandIns({ db, git, events, paths, peers, transfers, worktrees }: Needs) {
  const lifetime = createLifetime()
  /** By worktree, its branch there and here. They differ if the name was taken here, and last while it is in the trash. */
  const branchNames = rememberedByKey<{ theirs: string; ours: string }>(db, 'stand-in-branch')
  const otherwiseNamed = new Map(branchNames.entries().filter(([, { theirs, ours }]) => theirs !== ours))
  /** The worktrees whose base has changed here, which their machine has yet to be told. */
  const rebased = rememberedByKey<true>(db, 'stand-in-rebased')
  /** Those whose worktree is still being made. */
  const awaited = new Set<string>()
  events.onLocal(
    'base:changed',
    ({ worktreeId }) => worktrees.byId(worktreeId)?.machine && rebased.set(worktreeId, true),
    lifetime,
  )

  async function makeFolder(repo: string, path: string, commit: string): Promise<void> {
    await rm(path, { recursive: true, force: true })
    await git(repo, ['worktree', 'add', '--quiet', '--force', '--detach', '--no-checkout', '--', path, commit])
    await git(path, ['read-tree', 'HEAD'])
  }

  /** A stack on one machine names its lower branch as that machine does. */
  function renamed(
    { machine, ...worktree }: OnBase & { machine?: string },
    from: 'theirs' | 'ours',
    to: 'theirs' | 'ours',
  ): OnBase {
    const differing = [...otherwiseNamed].filter(([id]) => worktrees.byId(id)?.machine === machine)
    const rename = (name: string) => differing.find(([, names]) => names[from] === name)?.[1][to] ?? name
    const { base, basesBelow } = worktree
    return { ...onBaseOf(worktree), base: base && rename(base), basesBelow: basesBelow?.map(rename) }
  }

  /** Another machine names its branches, and must not come by one of the user's that way. */
  async function claimBranch({ id: projectId, path: repo }: Project, { id, branch: theirs }: Foreign, commit: string) {
    if (!theirs) return null
    const known = branchNames.get(id)
    const isOthers = (name: string) => worktrees.onBranch(projectId, name).some((each) => each.id !== id)
    if (known?.theirs === theirs && !isOthers(known.ours)) return known.ours
    const branches = await listBranches(git, repo)
    const isValid = (await git.run(repo, ['check-ref-format', `refs/heads/${theirs}`])).code === 0
    const isBlocked = branches.some(({ name, isRemote }) => !isRemote && theirs.startsWith(`${name}/`))
    const isTaken = (name: string) => USUAL_DEFAULTS.includes(name) || isBranchTaken(branches, name) || isOthers(name)
    const ours = freshName(isValid && !isBlocked ? theirs : id, isTaken)
    await git(repo, ['update-ref', `refs/heads/${ours}`, commit, ''])
    branchNames.set(id, { theirs, ours })
    if (ours === theirs) otherwiseNamed.delete(id)
    else otherwiseNamed.set(id, { theirs, ours })
    return ours
  }

  async function add(project: Project, foreign: Foreign, commit: string): Promise<void> {
    const { id, name, machine, branch, forkOwner } = foreign
    const path = join(realPathOf(privateFolder(paths.standIns)), id)
    await makeFolder(project.path, path, commit)
    const row = { id, name, machine, branch, forkOwner, path, projectId: project.id, ...onBaseOf(foreign) }
    worktrees.add(newWorktree({ ...row, kind: 'managed' }))
  }

  function remove(id: string): void {
    const standIn = worktrees.byId(id)
    const repo = standIn?.machine && worktrees.repoOf(standIn)
    if (!standIn || !repo) return
    worktrees.forget(standIn)
    const erase = () => git.run(repo, ['worktree', 'remove', '--force', '--force', '--', standIn.path])
    worktrees.inRepositories([repo], erase).catch(logFailure('Removing a stand-in'))
  }

  /** The branch follows unless the user has checked it out, or put commits of their own on it. */
  async function moveTo(
    { path, branch, machine }: Worktree,
    repo: string,
    head: string,
    isAhead: boolean,
  ): Promise<void> {
    const [before, tip] = await Promise.all([
      commitOf(git, path, 'HEAD'),
      branch && commitOf(git, repo, `refs/heads/${branch}`),
    ])
    if (branch && tip !== head) {
      const isCheckedOut = (await listWorktrees(git, repo)).some((each) => each.branch === branch)
      if (!isCheckedOut && (!tip || tip === before || (await isAncestor(git, repo, tip, head))))
        await git.run(repo, ['update-ref', '-m', `From ${machine}`, `refs/heads/${branch}`, head, tip ?? ''])
    }
    if (before === head) return
    // The log of HEAD is how Sennit tells a worktree's own commits from those that it has taken in.
    await git(path, ['update-ref', '--no-deref', '-m', `${isAhead ? 'commit' : 'update'}: On ${machine}`, 'HEAD', head])
    await git(path, ['read-tree', head])
  }

  return lifetime.of({
    remove,
    removeUnlessAwaited: (id: string) => awaited.has(id) || remove(id),
    forget: (id: string) => [branchNames, otherwiseNamed, rebased].forEach((each) => each.delete(id)),

    /** Makes the stand-in of a worktree that its machine has reported, or brings it in line. */
    async follow(project: Project, foreign: Foreign): Promise<void> {
      const { id, name, forkOwner } = foreign
      const onBase = renamed(foreign, 'theirs', 'ours')
      const known = worktrees.byId(id)
      if (!known || foreign.branch !== (known.branch && branchNames.get(id)?.theirs)) {
        await worktrees
          .inRepositories([project.path], async () => {
            const [standIn, start] = [worktrees.byId(id), foreign.baseCommits?.[0] ?? 'HEAD']
            const commit = (await commitOf(git, standIn?.path ?? project.path, standIn ? 'HEAD' : start)) ?? 'HEAD'
            const branch = await claimBranch(project, foreign, commit)
            if (standIn) worktrees.update(id, { branch })
            else await add(project, { ...foreign, ...onBase, branch }, commit)
          })
          .catch(logFailure(`Following ${name} on ${foreign.machine}`))
      }
      if (worktrees.byId(id)) worktrees.update(id, { name, forkOwner, ...(!rebased.get(id) && onBase) })
    },

    /** Holds a planned worktree's branch here while `start` makes it there. `isNewBranch` has it taken back on failure. */
    async whileStarting<T>(
      project: Project,
      planned: Foreign & { branch: string },
      at: { commit: string; isNewBranch: boolean },
      start: () => Promise<T>,
    ): Promise<T> {
      const { id, branch } = planned
      const ref = `refs/heads/${branch}`
      awaited.add(id)
      try {
        await worktrees.inRepositories([project.path], async () => {
          if (at.isNewBranch) await git(project.path, ['update-ref', ref, at.commit, ''])
          branchNames.set(id, { theirs: branch, ours: branch })
          await add(project, planned, at.commit)
        })
        return await start()
      } catch (error) {
        if (at.isNewBranch && worktrees.byId(id)) await git.run(project.path, ['update-ref', '-d', ref, at.commit])
        throw error
      } finally {
        awaited.delete(id)
      }
    },

    /** Brings a worktree's commits into the repository, and its uncommitted files into `folder`. */
    snapshot: (standIn: Worktree, folder: string, isFresh: boolean): Promise<Snapshot> =>
      transfers.using(async (own) => {
        const { id, path, machine = '', baseCommits = [] } = standIn
        const repo = worktrees.repoOf(standIn) ?? path
        if (!repositoryAt(path)) await worktrees.inRepositories([repo], () => makeFolder(repo, path, 'HEAD'))
        const [last, { tips }] = await Promise.all([commitOf(git, path, 'HEAD'), worktrees.bases.of(standIn)])
        const packs = { commits: transfers.pathOf(own()), edits: transfers.pathOf(own()) }
        const onBase = rebased.get(id) && renamed(worktrees.get(id), 'ours', 'theirs')
        const haves = [last ?? [], tips, await knownAmong(git, repo, baseCommits)].flat()
        const reported = await peers.get(machine).call(
          'guest.snapshot',
          { worktree: id, haves, isFresh, onBase },
          {
            onItem: ({ pack, data }) =>
              appendFileSync(pack === 'commits' ? packs.commits : packs.edits, data, 'base64'),
          },
        )
        if (onBase && isDeepStrictEqual(onBase, renamed(worktrees.get(id), 'ours', 'theirs'))) rebased.delete(id)
        const { head, tree } = ids.parse(reported)
        await takePack(git, repo, packs.commits, { isTrusted: false })
        await moveTo(worktrees.get(id), repo, head, reported.isAhead)
        const taken = { checkout: path, folder, head, tree, leftOut: reported.leftOut }
        const snapshot = await snapshotFrom(git, taken, (apart) =>
          takePack(apart, path, packs.edits, { isTrusted: false }),
        )
        return { ...snapshot, obstacle: reported.obstacle }
      }),
  })
}
