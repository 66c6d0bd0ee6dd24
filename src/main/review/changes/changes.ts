import type { RepoChanges } from '../../../shared/contract/changes'
import { SennitError } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import type { LocalEvents } from '../../platform/events'
import { createLifetime } from '../../platform/lifetime'
import type { Platform } from '../../platform/platform'
import type { Participants } from '../../sessions/participants'
import type { Sessions } from '../../sessions/sessions'
import { filesOf, type Range } from '../../worktrees/changed-files'
import type { Projects } from '../../worktrees/projects'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { RepoCheckpoint } from './capture'
import { createCheckpoints } from './checkpoints'
import { discarder } from './discard'
import { withOthersWork } from './others-work'
import { createRestorer } from './restore'
import { checkpointTurns } from './turns'

const fingerprintOf = ({ forkPoint, base, leftOut, snapshot: { tree, head } }: Survey) =>
  JSON.stringify([forkPoint, base, tree, head, leftOut])

type Scope = { checkpoint?: number; since?: number }

export type Changes = ReturnType<typeof createChanges>

export function createChanges(
  dependencies: Pick<Platform, 'db' | 'git' | 'events' | 'paths'> & {
    projects: Projects
    worktrees: Worktrees
    surveys: Surveys
    participants: Participants
    sessions: Pick<Sessions, 'all' | 'byId'>
    messages: Pick<Messages, 'notify'>
  },
) {
  const { events, projects, worktrees, surveys } = dependencies
  const lifetime = createLifetime()
  const checkpoints = createCheckpoints(dependencies, lifetime)
  checkpointTurns({ ...dependencies, checkpoints }, lifetime)
  const { restore, putBack } = createRestorer({ ...dependencies, checkpoints })
  const discard = discarder({ ...dependencies, checkpoints, putBack })

  function announce({ worktree, survey, before }: LocalEvents['survey:taken']): void {
    if (!before || fingerprintOf(before) !== fingerprintOf(survey))
      events.commit({ type: 'changes:changed', worktreeId: groupIdOf(worktree) })
  }
  events.onLocal('survey:taken', announce, lifetime)

  const repoName = ({ projectId, name }: Worktree) => projects.get(projectId ?? '')?.name ?? name

  /** What a worktree has changed in one checkpoint, or since one. Undefined if the scope names neither. */
  async function partsIn(session: Session, worktree: Worktree, { checkpoint, since }: Scope) {
    const number = checkpoint ?? since
    if (number === undefined) return undefined
    if (checkpoint !== undefined && since !== undefined)
      throw new SennitError('invalid-input', 'Ask for the changes of a checkpoint or those since one, and not both.')
    const isOwn = (part: RepoCheckpoint) => part.worktreeId === worktree.id
    return checkpoints.inOrder(session.worktreeId, async () => {
      const then = (await checkpoints.get(session, number)).parts.find(isOwn)
      const now = then && since !== undefined && (await checkpoints.capture(session.worktreeId)).find(isOwn)
      if (!then || !now) return then ? [then] : []
      const { tree, conflicts } = await withOthersWork(checkpoints.contextOf(now), then, now)
      const store = checkpoints.storeOf(now.repo)
      return [{ ...now, previous: conflicts.length > 0 ? await store.withPathsOf(tree, then.tree, conflicts) : tree }]
    })
  }

  function worktreeOf(session: Session, id = session.worktreeId): Worktree {
    const worktree = worktrees.groupOf(session.worktreeId).find((each) => each.id === id)
    if (worktree) return worktree
    throw new SennitError('not-found', `${session.name} does not work in the worktree ${id}.`)
  }

  /** Runs `read` on what a worktree has changed against its base, or in or since one checkpoint. */
  async function withRanges<T>(
    session: Session,
    scope: Scope & { worktreeId: string },
    read: (ranges: Range[]) => Promise<T>,
  ): Promise<T> {
    const parts = await partsIn(session, worktreeOf(session, scope.worktreeId), scope)
    if (parts) return read(parts.map(checkpoints.rangeOf))
    const { ranges, hold } = await surveys.latest(scope.worktreeId)
    const release = hold()
    return read(ranges).finally(release)
  }

  async function describe(session: Session, worktree: Worktree, scope: Scope): Promise<RepoChanges> {
    const place = { worktreeId: worktree.id, repo: repoName(worktree) }
    const parts = await partsIn(session, worktree, scope)
    if (!parts) {
      const { base, uncommitted, files, leftOut, snapshot } = await surveys.latest(worktree.id)
      return { ...place, base, uncommitted, tree: snapshot.tree, files, leftOut }
    }
    const files = await filesOf(parts.map(checkpoints.rangeOf))
    return {
      ...place,
      base: null,
      uncommitted: false,
      tree: null,
      files,
      leftOut: parts.flatMap((part) => part.leftOut),
    }
  }

  return lifetime.of({ checkpoints, restore, discard, worktreeOf, repoName, withRanges, describe })
}
