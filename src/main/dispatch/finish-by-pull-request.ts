import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { DispatchedTask, PullRequestStage } from '../../shared/contract/kb-work'
import { explain, SennitError } from '../../shared/errors'
import { isOpen, verdictOf, type PullRequest } from '../../shared/pull-request'
import type { Session } from '../../shared/session'
import type { Platform } from '../platform/platform'
import type { Publisher } from '../review/pull-requests/publisher'
import type { PullRequests } from '../review/pull-requests/pull-requests'
import { requireGitHub } from '../review/pull-requests/remotes'
import type { Bases } from '../worktrees/bases/bases'
import type { Worktrees } from '../worktrees/worktrees'

/** GitHub lists no check for a moment after a push, which must not pass for a green pull request. */
const FIRST_CHECK_MS = 2 * 60_000
export const RETRY_MS = 30_000

export type PullRequestDependencies = Pick<Platform, 'git' | 'environment'> & {
  bases: Pick<Bases, 'fetch' | 'fetches'>
  worktrees: Pick<Worktrees, 'get'>
  publisher: Pick<Publisher, 'publish'>
  pullRequests: Pick<PullRequests, 'gh' | 'everyKnown' | 'current' | 'follow' | 'unfollow' | 'followingOf'>
}

/** `changedAt` is the session's when the attempt began, and `retryAt` is set if GitHub was out of reach. */
type Attempt =
  | { state: 'under way' | 'published' }
  | { state: 'failed'; reason: string; changedAt: string; retryAt?: number }

const expectsChecks = ({ worktreePath, machine, repo, changedAt }: Session) =>
  Math.abs(Date.now() - Date.parse(changedAt)) < FIRST_CHECK_MS &&
  existsSync(join((machine && repo) || worktreePath, '.github/workflows'))

/** Publishes the work of tasks, and says where their pull requests stand. `onChange` is called when publishing ends. */
export function finishByPullRequest(dependencies: PullRequestDependencies, onChange: (session: Session) => void) {
  const { bases, worktrees, publisher, pullRequests } = dependencies
  /** By session. */
  const attempts = new Map<string, Attempt>()

  async function askGitHub(repo: string): Promise<void> {
    const { host, owner, repository } = (await requireGitHub(dependencies, repo)).target
    const query = 'query($owner: String!, $repository: String!) { repository(owner: $owner, name: $repository) { id } }'
    await pullRequests.gh.graphql(host, query, { owner, repository }, z.object({ repository: z.object({}) }))
  }

  async function isOutOfReach(repo: string): Promise<boolean> {
    try {
      await askGitHub(repo)
      return (await bases.fetch(repo, { maxAgeMs: 0 })).problem !== null
    } catch {
      return true
    }
  }

  async function attempt(session: Session): Promise<Attempt> {
    try {
      // An engine that was killed may have opened one, which someone has merged or closed since.
      const { pullRequest } = await pullRequests.current(worktrees.get(session.worktreeId))
      if (pullRequest && !isOpen(pullRequest)) return { state: 'published' }
      // Following comes first, or a check that fails at once would call the user for what the agent is about to get.
      pullRequests.follow(session)
      await publisher.publish(session, { commit: true, unattended: true })
      return { state: 'published' }
    } catch (error) {
      const retryAt = (await isOutOfReach(session.repo ?? '')) ? performance.now() + RETRY_MS : undefined
      return { state: 'failed', reason: explain(error), changedAt: session.changedAt, retryAt }
    }
  }

  function stageOf(pullRequest: PullRequest, session: Session | undefined): [PullRequestStage, string?] {
    const { state, number, checksState, hasConflicts, decision, worktreeId } = pullRequest
    if (state === 'merged') return ['merged']
    if (state === 'closed') return ['closed', `#${number} was closed without being merged.`]
    const following = pullRequests.followingOf(worktreeId)
    const need = following?.asks ?? session?.attention?.text
    if (need) return ['needs you', need]
    const isBroken = checksState === 'failed' || hasConflicts
    if (session && following && (following.isFixing || isBroken)) return ['fixing']
    if (isBroken) return ['needs you', `#${number} is not being followed: ${verdictOf(pullRequest).text}.`]
    if (checksState === 'pending' || (!checksState && session && expectsChecks(session))) return ['checks running']
    return [decision && decision !== 'approved' ? 'waiting for review' : 'waiting for Merge']
  }

  return {
    /** Refuses a project whose every task would fail in turn, for the same reason. */
    async check(repo: string): Promise<void> {
      await askGitHub(repo)
      if (bases.fetches(repo)) return
      throw new SennitError('conflict', 'This project is never fetched, so its tasks would start on old code.', {
        hint: 'Take `fetch = false` out of its [[repos]] entry in config.toml.',
      })
    },

    /** Forgets a failure to publish, so that the next step tries again. */
    retry({ id }: Session): void {
      if (attempts.get(id)?.state === 'failed') attempts.delete(id)
    },

    /** Null once the session's work is on GitHub and is being followed. */
    publish(session: Session): Partial<DispatchedTask> | null {
      const last = attempts.get(session.id)
      if (last?.state === 'published') return null
      if (last?.state === 'failed' && last.changedAt === session.changedAt) {
        if (!last.retryAt) return { state: 'failed', reason: last.reason }
        if (performance.now() < last.retryAt) return { state: 'working', reason: `${last.reason} It is tried again.` }
      }
      if (last?.state !== 'under way') {
        attempts.set(session.id, { state: 'under way' })
        void attempt(session).then((ended) => (attempts.set(session.id, ended), onChange(session)))
      }
      return { state: 'working' }
    },

    /** What a pull request adds to the state of its task. */
    standing(task: DispatchedTask, pullRequest: PullRequest, session?: Session): Partial<DispatchedTask> {
      if (task.state === 'completed' && pullRequest.state !== 'merged') return {}
      const [stage, reason = task.reason] = stageOf(pullRequest, session)
      const state = stage === 'closed' && task.state === 'review' ? 'failed' : task.state
      return { state, reason, pullRequest: { number: pullRequest.number, url: pullRequest.url, stage } }
    },
  }
}
