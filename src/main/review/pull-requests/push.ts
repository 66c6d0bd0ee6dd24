import { SennitError } from '../../../shared/errors'
import type { Platform } from '../../platform/platform'
import { shellQuote } from '../../platform/shell-quote'
import { pushBranch } from '../../worktrees/push'
import type { Worktrees } from '../../worktrees/worktrees'
import { readItem } from './issues'
import type { BranchOnGitHub, PullRequests } from './pull-requests'

const MAY_PUSH = ['ADMIN', 'MAINTAIN', 'WRITE']

export type PushNeeds = Pick<Platform, 'git' | 'environment' | 'peers'> & {
  worktrees: Worktrees
  pullRequests: Pick<PullRequests, 'gh' | 'pinned'>
}

/** `remote` is a remote's name or an address. */
interface Destination {
  remote: string
  branch: string
}

/** A session that was started on a pull request pushes to wherever that one's branch is. */
export async function destinationOf(
  { git, pullRequests }: PushNeeds,
  { worktree, branch, push, target }: BranchOnGitHub,
): Promise<Destination> {
  const number = pullRequests.pinned(worktree.id)
  const item = number && (await readItem(pullRequests.gh, target, String(number)))
  if (!item || item.kind !== 'PullRequest') return { remote: push.name, branch }
  const { headRepository: fork, headRefName, closed } = item
  if (!item.isCrossRepository)
    return closed ? { remote: push.name, branch } : { remote: target.name, branch: headRefName }
  if (closed || !fork)
    throw new SennitError('conflict', `#${number} came from a fork, and is no longer open.`, {
      hint: 'Start a new session for more work.',
    })
  const name = `${fork.owner.login}/${fork.name}`
  if (!item.maintainerCanModify && !MAY_PUSH.includes(fork.viewerPermission ?? '')) {
    throw new SennitError('forbidden', `#${number} comes from ${name}, which you may not push to.`, {
      hint: 'Its author can turn on "Allow edits by maintainers".',
    })
  }
  // The fork is reached in the same way as the repository, over ssh or https.
  const address = await git(worktree.path, ['config', `remote.${target.name}.url`])
  return { remote: address.replace(/[\w.-]+\/[\w.-]+\/?$/, `${name}.git`), branch: headRefName }
}

/** Pushes that very commit, whatever the agent has added to the branch since. */
export async function pushCommit(
  needs: PushNeeds,
  { worktree }: BranchOnGitHub,
  commit: string,
  { remote, branch }: Destination,
): Promise<void> {
  // A stand-in has no files, which a pre-push hook may need.
  const from = (worktree.machine && needs.worktrees.repoOf(worktree)) || worktree.path
  const withHooks = await needs.worktrees.hookOptions({ ...worktree, path: from })
  const complaint = await pushBranch(needs, from, { remote, source: commit, branch }, withHooks)
  if (complaint === null) return
  if (!/^ *! \[rejected]/m.test(complaint)) throw new SennitError('git-failed', `git push failed: ${complaint}`)
  throw new SennitError('git-failed', `git push failed, because ${branch} on GitHub has commits that are not here.`, {
    hint: `Sennit never pushes by force. Merge them in first, with \`git pull --no-rebase ${shellQuote(remote.replace(/\/\/[^/]*@/, '//'))} ${shellQuote(branch)}\`.`,
  })
}
