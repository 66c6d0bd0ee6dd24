import { z } from 'zod'
import type { ValidInput } from '../../../shared/contract'
import type { MergePlan, MergeResult } from '../../../shared/contract/pull-requests'
import { SennitError } from '../../../shared/errors'
import { MERGE_METHODS, type PullRequest } from '../../../shared/pull-request'
import type { Session } from '../../../shared/session'
import { keyedQueue } from '../../platform/keyed-queue'
import { isAncestor } from '../../worktrees/branches'
import type { Surveys } from '../../worktrees/watch/surveys'
import { refuseDeadBase, type AfterMergeNeeds } from './after-merge'
import type { ExistingPullRequest, PullRequests } from './pull-requests'

/** The settings are asked for apart from the pull request, so that a token which may not read them can still merge. */
const QUERY = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { id } }
  allowed: repository(owner: $owner, name: $name) {
    merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed
  }
  usual: repository(owner: $owner, name: $name) { viewerDefaultMergeMethod }
  status: repository(owner: $owner, name: $name) { pullRequest(number: $number) { mergeStateStatus } }
  queue: repository(owner: $owner, name: $name) { pullRequest(number: $number) { isMergeQueueEnabled } }
}`
const ofPullRequest = <T>(fields: z.ZodType<T>) => z.object({ pullRequest: fields.nullable() }).nullable()
const answer = z.object({
  repository: z.object({ pullRequest: z.object({ id: z.string() }) }),
  allowed: z.record(z.string(), z.boolean()).nullable(),
  usual: z.object({ viewerDefaultMergeMethod: z.string() }).nullable(),
  status: ofPullRequest(z.object({ mergeStateStatus: z.string() })),
  queue: ofPullRequest(z.object({ isMergeQueueEnabled: z.boolean() })),
})

/** GitHub refuses auto-merge in these states, in which the base's rules leave nothing to wait for. */
const canWait = (status: string | undefined) => !['CLEAN', 'HAS_HOOKS', 'UNSTABLE'].includes(status ?? '')

const short = (commit: string) => commit.slice(0, 7)

/** Why merging it now is likely to be a mistake. GitHub would let an administrator past its own rules without a word. */
function objectionsTo({ checksState, decision, base }: PullRequest, status: string | undefined, hasQueue: boolean) {
  return [
    checksState === 'failed' && 'Its checks have failed.',
    checksState === 'pending' && 'Its checks are still running.',
    decision === 'changes requested' && 'Changes were requested.',
    !hasQueue && status === 'BLOCKED' && `It does not meet the rules of ${base}.`,
    !hasQueue && status === 'BEHIND' && `The rules of ${base} want it updated first.`,
  ].filter((each) => each !== false)
}

export function createMerger(
  dependencies: AfterMergeNeeds & {
    surveys: Pick<Surveys, 'take'>
    pullRequests: PullRequests
  },
) {
  const { git, worktrees, surveys, pullRequests } = dependencies
  const { gh, known } = pullRequests
  const inTurn = keyedQueue()
  /** By worktree: the head that a person was last shown in full. */
  const shownHeads = new Map<string, string>()

  async function rulesFor({ target, pullRequest: { number } }: ExistingPullRequest) {
    const variables = { owner: target.owner, name: target.repository, number }
    const { repository, allowed, usual, status, queue } = await gh.graphql(target.host, QUERY, variables, answer)
    const isUsual = (method: string) => Number(method.toUpperCase() === usual?.viewerDefaultMergeMethod)
    return {
      pullRequestId: repository.pullRequest.id,
      methods: MERGE_METHODS.filter((each) => allowed?.[each] ?? true).toSorted((a, b) => isUsual(b) - isUsual(a)),
      hasQueue: queue?.pullRequest?.isMergeQueueEnabled ?? false,
      status: status?.pullRequest?.mergeStateStatus,
    }
  }

  async function workLeftOut({ worktree, pullRequest: { number, headCommit }, pushOf, branch }: ExistingPullRequest) {
    if (worktree.missing) return null
    const { uncommitted, snapshot } = await surveys.take(worktree.id)
    const isPushed =
      (await isAncestor(git, worktree.path, snapshot.head, headCommit)) || (await pushOf(branch)) === snapshot.head
    const parts = [!isPushed && 'commits', uncommitted && 'uncommitted edits'].filter(Boolean)
    return parts.length > 0 ? `${worktree.name} has ${parts.join(' and ')} that #${number} lacks.` : null
  }

  async function refuseUnseenHead({ worktree, pullRequest }: ExistingPullRequest, head: string | undefined) {
    const { number, headCommit } = pullRequest
    const isSeen = head
      ? headCommit.startsWith(head.toLowerCase())
      : shownHeads.get(worktree.id) === headCommit || (await isAncestor(git, worktree.path, headCommit, 'HEAD'))
    if (isSeen) return
    throw new SennitError('conflict', `#${number} has been pushed to, and is now at ${short(headCommit)}.`, {
      hint: 'Nothing was merged. Look at it again, and then merge.',
    })
  }

  function refuseUnmergeable({ number, state, hasConflicts, base, url }: PullRequest): void {
    if (state === 'closed') throw new SennitError('conflict', `#${number} is closed.`, { hint: `Reopen it at ${url}.` })
    if (state === 'draft')
      throw new SennitError('conflict', `#${number} is a draft.`, { hint: `Mark it as ready at ${url}.` })
    if (hasConflicts) {
      throw new SennitError('conflict', `#${number} has conflicts with ${base}.`, {
        hint: 'Follow it, so that its agent resolves them, or update the session and push.',
      })
    }
  }

  async function request(found: ExistingPullRequest, { method, auto, anyway }: ValidInput<'pr.merge'>): Promise<void> {
    const { target, pullRequest } = found
    const { pullRequestId, methods, hasQueue, status } = await rulesFor(found)
    const chosen = method ?? methods[0]
    if (!hasQueue && !(chosen && methods.includes(chosen))) {
      throw new SennitError('invalid-input', `${target.owner}/${target.repository} does not allow "${chosen}".`, {
        hint: `It allows ${methods.join(' and ') || 'no method'}.`,
      })
    }
    const input = { pullRequestId, expectedHeadOid: pullRequest.headCommit }
    const withMethod = hasQueue ? input : { ...input, mergeMethod: chosen?.toUpperCase() }
    if (auto && canWait(status)) return gh.mutate(target.host, 'enablePullRequestAutoMerge', withMethod)
    const objections = anyway ? [] : objectionsTo(pullRequest, status, hasQueue)
    if (objections.length > 0) {
      throw new SennitError('conflict', `#${pullRequest.number} was not merged. ${objections.join(' ')}`, {
        hint: canWait(status)
          ? 'Add --auto to have GitHub merge it once its requirements are met, or --anyway to merge it as it is.'
          : `Auto-merge waits only for what the rules of ${pullRequest.base} require. Merge it later, or add --anyway.`,
        windowHint: 'Close this and choose Merge again, to see what is possible now.',
      })
    }
    return gh.mutate(target.host, hasQueue ? 'enqueuePullRequest' : 'mergePullRequest', withMethod)
  }

  async function mergeNow(session: Session, options: ValidInput<'pr.merge'>): Promise<MergeResult> {
    const worktree = worktrees.get(session.worktreeId)
    const first = await pullRequests.existing(worktree)
    const isStacked = first.pullRequest.base !== first.defaultBranch
    // The pull request below it may have been merged a moment ago, which moves this one.
    const found = isStacked ? await pullRequests.refresh().then(() => pullRequests.existing(worktree)) : first
    const { pullRequest, defaultBranch } = found
    const leftOut = await workLeftOut(found)
    const isUnderWay = pullRequest.merging === 'queued' || (pullRequest.merging && options.auto)
    if (pullRequest.state === 'merged' || isUnderWay) return { pullRequest, leftOut }
    refuseUnmergeable(pullRequest)
    await refuseUnseenHead(found, options.head)
    if (pullRequest.base !== defaultBranch)
      await refuseDeadBase({ ...dependencies, gh, known }, found, pullRequests.everyKnown())
    const readBack = async () => (await pullRequests.current(worktree).catch(() => null))?.pullRequest ?? pullRequest
    await request(found, options).catch(async (error: unknown) => {
      // An answer can be lost after GitHub has acted.
      if ((await readBack()).state !== 'merged') throw error
    })
    return { pullRequest: await readBack(), leftOut }
  }

  return {
    noteShown: ({ worktreeId, headCommit }: PullRequest) => void shownHeads.set(worktreeId, headCommit),

    async plan({ worktreeId }: Session): Promise<MergePlan> {
      const found = await pullRequests.existing(worktrees.get(worktreeId))
      const [{ methods, hasQueue, status }, leftOut] = await Promise.all([rulesFor(found), workLeftOut(found)])
      const { pullRequest } = found
      const objections = objectionsTo(pullRequest, status, hasQueue)
      return { pullRequest, methods, hasQueue, canWait: canWait(status), leftOut, objections }
    },

    /** Each call asks GitHub afresh once the one before it has ended, so a second click finds the work done. */
    merge: (session: Session, options: ValidInput<'pr.merge'>) =>
      inTurn(session.worktreeId, () => mergeNow(session, options)),
  }
}
