import type { QueueEntry } from '../../shared/contract/review'
import { isClosed } from '../../shared/kb'
import { isOpen } from '../../shared/pull-request'
import { awaitsReview, type Session } from '../../shared/session'
import type { Entry } from '../kb/entry'
import type { Graph } from '../kb/graph'
import type { Knowledge } from '../kb/knowledge'
import type { Handlers } from '../platform/handlers'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import type { Worktrees } from '../worktrees/worktrees'
import type { PullRequests } from './pull-requests/pull-requests'

interface Dependencies {
  projects: Projects
  worktrees: Worktrees
  sessions: Pick<Sessions, 'all' | 'fullReplyOf' | 'longPromptOf'>
  knowledge: Pick<Knowledge, 'libraries'>
  pullRequests: Pick<PullRequests, 'known'>
}

/** How many open tasks wait for this one, also through others. */
function countWaiting(graph: Graph, task: Entry): number {
  const waiting = new Set([task])
  for (const { slug } of waiting)
    for (const next of graph.dependantsOf(slug)) if (!isClosed(next.status)) waiting.add(next)
  return waiting.size - 1
}

/** The nearest epic above a task, or else its parent. */
function epicOf(graph: Graph, task: Entry): Entry | undefined {
  const line = new Set([task])
  for (const { parent } of line) line.add(graph.named(parent ?? '') ?? task)
  const above = [...line].slice(1)
  return above.find(({ type }) => type === 'epic') ?? above[0]
}

/** Green comes first, and what is known to fail or conflict comes last. */
function rankOf({ check, landing }: Session, { conflictsWithBase }: QueueEntry): number {
  if (conflictsWithBase || check?.state === 'failed' || landing?.state === 'check-failed') return 2
  return check?.state === 'passed' ? 0 : 1
}

export function queueHandlers({ projects, worktrees, sessions, knowledge: { libraries }, pullRequests }: Dependencies) {
  async function taskOf({ repo, task }: Session) {
    if (!repo || !task || libraries.stateAt(repo) !== 'present') return undefined
    const { graph } = await libraries.at(repo)
    const entry = graph.named(task)
    return entry && { graph, entry }
  }

  /** Once it has been read, an open pull request is where its work is reviewed. */
  function isPublished({ unread, worktreeId }: Session): boolean {
    const worktree = worktrees.byId(worktreeId)
    const pullRequest = worktree && pullRequests.known(worktree)
    return !unread && Boolean(pullRequest && isOpen(pullRequest))
  }

  return {
    async 'review.queue'({ repo }) {
      const path = repo && (await projects.locate(repo))
      const all = worktrees.all()
      const due = sessions
        .all()
        .filter((each) => awaitsReview(each) && (!path || each.repo === path) && !isPublished(each))
      const ranked = await Promise.all(
        due.map(async (session) => {
          const { id, name, projectId, branch, worktreeId, mirrorOf, changedAt } = session
          const task = await taskOf(session)
          const own = mirrorOf ? [] : all.filter((each) => [each.id, each.includedIn].includes(worktreeId))
          const isStacked = ({ base, basesBelow = [] }: (typeof all)[number]) => [base, ...basesBelow].includes(branch)
          const stacked =
            branch && own[0]?.kind === 'managed'
              ? all.filter((each) => each.projectId === projectId && isStacked(each))
              : []
          const entry = {
            id,
            name,
            unblocks: stacked.length + (task ? countWaiting(task.graph, task.entry) : 0),
            conflictsWithBase: own.some(({ conflicts }) => conflicts.some((each) => each.worktreeId === null)),
          }
          return { entry, rank: rankOf(session, entry), changedAt }
        }),
      )
      return ranked
        .toSorted(
          (a, b) => a.rank - b.rank || b.entry.unblocks - a.entry.unblocks || a.changedAt.localeCompare(b.changedAt),
        )
        .map(({ entry }) => entry)
    },

    'review.words': (_input, { subject: { id } }) => ({
      prompt: sessions.longPromptOf(id),
      reply: sessions.fullReplyOf(id),
    }),

    async 'session.epics'() {
      const epics: Record<string, { slug: string; title: string }> = {}
      for (const session of sessions.all()) {
        const task = await taskOf(session)
        const epic = task && epicOf(task.graph, task.entry)
        if (epic) epics[session.id] = { slug: epic.slug, title: epic.title }
      }
      return epics
    },
  } satisfies Partial<Handlers>
}
