import { SennitError } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { SessionNeeds } from '../../sessions/sessions'
import { commitAll } from '../changes/commit'
import type { Move } from './move-base'
import { commitOf, trialMerge } from './trial-merge'

export interface Part {
  repo: string
  base: string
  branch: string
  head: string
}

export function refuseUnlessLandable({ name, status, mirrorOf, repo }: Session): void {
  if (mirrorOf || !repo) throw new SennitError('invalid-input', `${name} has no work of its own in a repository.`)
  if (status === 'running' || status === 'waiting')
    throw new SennitError('conflict', `${name} is ${status}.`, { hint: 'Wait until it is done, or stop it.' })
}

/** What a session has to land, in its own repository and those it includes. With a message, edits are committed first. */
export async function partsOf(
  { git, worktrees, surveys }: SessionNeeds,
  { name, worktreeId }: Session,
  message: string | null,
): Promise<Part[]> {
  async function partIn(worktree: Worktree): Promise<Part> {
    const { id, path, branch } = worktree
    const repo = worktrees.repoOf(worktree) ?? path
    const { base, uncommitted, snapshot } = await surveys.take(id)
    if (branch === base)
      throw new SennitError('invalid-input', `${name} works on ${base} itself, so there is nothing to merge.`)
    if (!(await commitOf(git, repo, `refs/heads/${base}`))) {
      throw new SennitError('invalid-input', `${name} started from ${base}, which is not a local branch.`, {
        hint: `Open a pull request with \`sennit pr ${name}\`.`,
      })
    }
    const isDirty = uncommitted || snapshot.skipped.length > 0
    if (isDirty && !message)
      throw new SennitError('conflict', `${name} has uncommitted edits.`, {
        hint: 'Commit them, or land with --commit.',
      })
    if (isDirty && message) await commitAll(git, path, message)
    return { repo, base, branch: branch ?? name, head: await git(path, ['rev-parse', 'HEAD']) }
  }
  const parts: Part[] = []
  for (const worktree of worktrees.groupOf(worktreeId)) parts.push(await partIn(worktree))
  return parts
}

/** The commit that the base would move to, or the files that stand in the way. */
export async function mergeOnto(
  { git }: SessionNeeds,
  { repo, base, branch, head }: Part,
): Promise<Move & { conflicts?: string[] }> {
  const from = await git(repo, ['rev-parse', `refs/heads/${base}`])
  const common = await git(repo, ['merge-base', from, head])
  if (common === head || common === from) return { repo, base, from, to: common === head ? from : head }
  const { tree, conflicts } = await trialMerge(git, repo, from, head)
  if (conflicts) return { repo, base, from, to: from, conflicts }
  const signs = (await git.run(repo, ['config', '--bool', 'commit.gpgSign'])).stdout.toString().trim() === 'true'
  const args = [
    'commit-tree',
    ...(signs ? ['-S'] : []),
    '-m',
    `Merge branch '${branch}' into ${base}`,
    '-p',
    from,
    '-p',
    head,
    tree,
  ]
  return { repo, base, from, to: await git(repo, args) }
}
