import { basename, join } from 'node:path'
import { SennitError } from '../../shared/errors'
import type { OnBase } from '../../shared/project'
import { startOf } from '../../shared/shorten'
import type { Git } from '../platform/git'
import { stepsTo } from '../platform/inside'
import { localBranch, namesakeOf, type Upstream } from './bases/base'
import type { Bases } from './bases/bases'
import { isAncestor, isBranchTaken, listBranches, type Branch } from './branches'
import { freshName } from './fresh-name'
import { repositoryName } from './layout'
import { listWorktrees } from './listing'

export interface WorktreeRequest {
  /** The main checkout, then those it includes. */
  repos: string[]
  /** Names the branch, with a suffix if that is taken, unless `branch` does. */
  name: string
  branch?: string
  /** An agent gets only a new branch, since commits in the worktree would move one that is someone else's. */
  byAgent?: boolean
  /** Goes before `name` in the branch's name. */
  prefix?: string
  /** For each repository, its base if that is not the default one. */
  bases?: (string | undefined)[]
  upstreamOnly?: boolean
  forkOwner?: string
  /** Given for a worktree that the hub has planned, which has also settled that its branch may be used. */
  id?: string
  /** For each repository, where to start instead of on its base. */
  starts?: ({ commit: string; onBase?: OnBase } | undefined)[]
}

interface StartingPoint {
  /** The commit to check out. */
  commit: string
  /** Where the branch is made, which is `commit`. Null when it exists. */
  start: string | null
  /** The remote branch it is made from and follows. */
  upstream: Upstream | null
  onBase: OnBase
}

/** One `git worktree add`. */
export interface PlannedCheckout extends StartingPoint {
  repo: string
  path: string
  branch: string
}

type Planner = { git: Git; bases: Bases }

async function checkBranch(git: Git, repo: string, branch: string): Promise<void> {
  if (/^-|^(HEAD|@)$/.test(branch) || (await git.run(repo, ['check-ref-format', `refs/heads/${branch}`])).code !== 0) {
    throw new SennitError('invalid-input', `"${branch}" cannot be the name of a branch.`, {
      hint: 'Use letters, digits, "-", "_" and "/".',
    })
  }
  const holder = (await listWorktrees(git, repo)).find((worktree) => worktree.branch === branch)
  if (holder) {
    throw new SennitError('conflict', `${branch} is checked out in ${holder.path}.`, {
      hint: `Join it with --worktree ${branch}, or pick another --branch.`,
      windowHint: 'Choose another branch, or start a session there with Existing worktree.',
    })
  }
}

/**
 * git keeps a branch as a file. Where letter case does not count, as on most Macs, `Main` is the file of `main`, and a
 * commit on one would move the other.
 */
async function refuseCaseTwin(git: Git, repo: string, branches: Branch[], wanted: string): Promise<void> {
  const existing = new Set(branches.flatMap(({ name, isRemote }) => (isRemote ? [] : stepsTo(name))))
  const fresh = stepsTo(wanted).flatMap((step) => (existing.has(step) ? [] : step.toLowerCase()))
  const twin = [...existing].find((step) => fresh.includes(step.toLowerCase()))
  if (!twin || (await git(repo, ['config', '--type=bool', '--default=false', 'core.ignoreCase'])) === 'false') return
  throw new SennitError('conflict', `On this disk, the branch ${wanted} cannot be told apart from "${twin}".`, {
    hint: 'Use that spelling, or another name.',
  })
}

function refuseTakenBranch({ byAgent, branch, id }: WorktreeRequest, repo: string, branches: Branch[]): void {
  if (!byAgent || !branch || id || !isBranchTaken(branches, branch)) return
  throw new SennitError('forbidden', `The branch name ${branch} is taken in ${repo}, and an agent needs a new one.`, {
    hint: 'Pick another name. To start from that branch, give it as the base.',
  })
}

/** A local branch that only trails its remote one is brought up to it. */
async function onLocalBranch(git: Git, repo: string, { name, commit }: Branch, remote: Upstream | null) {
  if (!remote || (await isAncestor(git, repo, remote.tip, commit))) return { commit }
  if (await isAncestor(git, repo, commit, remote.tip)) return { commit: remote.tip }
  return { commit, baseNote: `Your ${name} has diverged from ${remote.name}, and is behind it. It was left as it is.` }
}

/** Where a branch's worktree starts in one of the request's repositories, as far as `branches` tell. */
export async function startingPoint(
  { git, bases }: Planner,
  request: WorktreeRequest,
  { repo, branch, branches }: { repo: string; branch: string; branches: Branch[] },
): Promise<StartingPoint> {
  refuseTakenBranch(request, repo, branches)
  const index = request.repos.indexOf(repo)
  const [given, wanted] = [request.starts?.[index], request.bases?.[index]]
  if (given?.onBase) {
    const start = localBranch(branches, branch)?.commit === given.commit ? null : given.commit
    return { commit: given.commit, start, upstream: null, onBase: given.onBase }
  }
  const base = await bases.find(repo, branches, wanted, request.upstreamOnly)
  const onBase = {
    base: base.name,
    basesBelow: bases.below(repo, base.name, branches),
    upstreamOnly: request.upstreamOnly,
  }
  const onWork = (commit: string) => ({
    commit,
    start: commit,
    upstream: null,
    onBase: { ...onBase, startedOn: commit },
  })
  if (given) return onWork(given.commit)
  // An existing branch starts where it is. Its base is only what it is compared with and landed on.
  const [local, remote] = [localBranch(branches, branch), request.branch ? namesakeOf(branches, branch) : null]
  if (local) {
    const { commit, baseNote } = await onLocalBranch(git, repo, local, remote)
    return { commit, start: null, upstream: null, onBase: { ...onBase, startedOn: commit, baseNote } }
  }
  if (remote) return { ...onWork(remote.tip), upstream: remote }
  const { commit, note } = await bases.tipOf(repo, base)
  return { commit, start: commit, upstream: null, onBase: { ...onBase, baseCommits: [commit], baseNote: note } }
}

/** Decides branch, start and folder for each repository, under `parent`, and changes nothing. */
export async function planCheckouts(
  planner: Planner,
  parent: string,
  request: WorktreeRequest,
  isTaken: (folder: string) => boolean,
): Promise<{ folder: string; checkouts: PlannedCheckout[] }> {
  const { git } = planner
  const { prefix = '' } = request
  const listed = await Promise.all(
    request.repos.map(async (repo) => ({ repo, branches: await listBranches(git, repo) })),
  )
  const isInUse = (option: string) => listed.some(({ branches }) => isBranchTaken(branches, prefix + option))
  const name = request.branch ?? freshName(request.name, isInUse)
  const branch = request.branch ?? prefix + name
  const folderName = startOf(name.replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, '-'), 80)
  const folder = freshName(join(parent, folderName), isTaken)
  const checkouts: PlannedCheckout[] = []
  for (const { repo, branches } of listed) {
    refuseTakenBranch(request, repo, branches)
    if (request.branch || prefix) {
      await checkBranch(git, repo, branch)
      await refuseCaseTwin(git, repo, branches, branch)
    }
    // Repositories lie side by side under their own names, so a relative path from one to another still holds.
    const sibling = freshName(repositoryName(repo), (option) => checkouts.some(({ path }) => basename(path) === option))
    const path = listed.length > 1 ? join(folder, sibling) : folder
    checkouts.push({ repo, path, branch, ...(await startingPoint(planner, request, { repo, branch, branches })) })
  }
  return { folder, checkouts }
}
