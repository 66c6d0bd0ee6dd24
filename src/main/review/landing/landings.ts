import pLimit, { type LimitFunction } from 'p-limit'
import type { LandResult } from '../../../shared/contract/landing'
import { explain, SennitError } from '../../../shared/errors'
import type { Landing, Session } from '../../../shared/session'
import type { Knowledge } from '../../kb/knowledge'
import type { Messages } from '../../messages/messages'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import type { Sessions } from '../../sessions/sessions'
import { sidesInWords } from '../../worktrees/bases/base'
import type { Bases } from '../../worktrees/bases/bases'
import type { Projects } from '../../worktrees/projects'
import type { Setup } from '../../worktrees/setup/setup'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Changes } from '../changes/changes'
import type { PullRequests } from '../pull-requests/pull-requests'
import type { Descriptions } from '../wording/descriptions'
import { createAttempts } from './attempts'
import { landBatch } from './batch'
import { filesNow } from './branches-to-land'
import { createOutcomes } from './outcomes'
import { landingQueue } from './queue'
import { createRadar } from './radar'
import { landingUnderWay, showProgress, type LandingEnd, type LandOptions, type UnderWay } from './under-way'

/** For each repository. */
const SURVEYS_AT_ONCE = 4

export type Landings = ReturnType<typeof createLandings>

/** Takes requests to land, and reports how each ended. `queue.ts` forms the batches, and `batch.ts` lands one. */
export function createLandings(
  dependencies: Pick<Platform, 'db' | 'git' | 'events' | 'paths' | 'environment' | 'peers'> & {
    projects: Projects
    worktrees: Worktrees
    surveys: Surveys
    bases: Bases
    setup: Setup
    sessions: Pick<Sessions, 'all' | 'byId' | 'inWorktree' | 'showOnCard'>
    messages: Pick<Messages, 'send' | 'notify'>
    changes: Pick<Changes, 'checkpoints'>
    knowledge: Pick<Knowledge, 'sessionTasks'>
    descriptions: Pick<Descriptions, 'commitMessage'>
    pullRequests: Pick<PullRequests, 'known'>
  },
) {
  const { events, worktrees, surveys, bases, sessions, messages, knowledge } = dependencies
  const lifetime = createLifetime()
  const outcomes = createOutcomes(dependencies, lifetime)
  const attempts = createAttempts(dependencies, lifetime)
  const underWay = new Map<string, { landing: UnderWay; outcome: Promise<LandResult> }>()
  const repos = new Map<string | null, { queue: ReturnType<typeof landingQueue>; fewAtOnce: LimitFunction }>()

  /** The base has moved, so nothing that fails here may be reported as a refusal. */
  async function landed(id: string, base: string, remarks: string[]): Promise<Landing> {
    const session = sessions.byId(id)
    const sentences = [`Landed on ${base}.`, ...remarks]
    if (session) {
      await knowledge.sessionTasks
        .complete(session)
        .catch((error) => sentences.push(`Its task is still open: ${explain(error)}`))
      for (const worktree of worktrees.byId(session.worktreeId) ? worktrees.groupOf(session.worktreeId) : [])
        await bases.merged(worktree).catch(logFailure('Moving the sessions stacked on one that has landed'))
    }
    return { state: 'landed', text: sentences.join(' ') }
  }

  for (const session of sessions.all()) outcomes.takeUp(session)
  const recovered = attempts.recover(async (id, base) => {
    const outcome = await landed(id, base, [])
    const session = sessions.byId(id)
    if (session && !underWay.has(id)) await outcomes.finish(session, outcome)
  })

  function turnsIn(repo: string | null) {
    const forBatches = { ...dependencies, attempts, landed, outcomes }
    const turns = repos.get(repo) ?? {
      queue: landingQueue(dependencies, recovered, (batch, staleness) => landBatch(forBatches, batch, staleness)),
      fewAtOnce: pLimit(SURVEYS_AT_ONCE),
    }
    repos.set(repo, turns)
    return turns
  }

  /** Sends a conflict or a failed check to the session's agent, which can put those right. */
  async function report(session: Session, { push, ...outcome }: LandingEnd): Promise<LandResult> {
    const result = { session: session.name, ...outcome }
    if (push) return { ...result, text: `${outcome.text} ${push.text}`, pushed: push.pushed }
    if ((outcome.state !== 'conflict' && outcome.state !== 'check-failed') || !sessions.byId(session.id)) return result
    const body = `${outcome.text}\n${await howToCatchUp(session).catch(() => 'Put that right and commit.')}`
    const [receipt] = await messages.send({ from: 'sennit', fromId: null, body }, [session])
    return { ...result, told: receipt?.note }
  }

  async function howToCatchUp({ worktreeId }: Session): Promise<string> {
    return `Merge ${sidesInWords(await bases.of(worktrees.get(worktreeId)))} into your branch, put that right and commit.`
  }

  /** A session that is landing already is not queued again: the caller gets the landing that is under way. */
  function land(session: Session, options: LandOptions) {
    const { id, repo, worktreeId } = session
    const existing = underWay.get(id)
    if (existing) return existing
    const { queue, fewAtOnce } = turnsIn(repo)
    // Edits made while it waits have not been reviewed, so the files are noted now. A failure to read them shows later.
    const intended = fewAtOnce(() => filesNow(worktrees, surveys, session))
      .catch(() => new Map<string, string>())
      .then((trees) => (options.tree ? trees.set(worktreeId, options.tree) : trees))
    const landing = landingUnderWay(session, options, intended)
    // The card leaves out what became of a push, which the user's own `git push` could make untrue.
    const outcome = landing.ended
      .then((ended) =>
        fewAtOnce(() => outcomes.finish(session, { state: ended.state, text: ended.text })).then(() => ended),
      )
      .finally(() => underWay.delete(id))
      .then((ended) => report(session, ended))
    underWay.set(id, { landing, outcome })
    showProgress(sessions, [landing], 'Waiting to land.', 'queued')
    if (session.mirrorOf || !repo)
      landing.refuse(new SennitError('invalid-input', `${session.name} has no work of its own in a repository.`))
    else queue.add(landing)
    return { landing, outcome }
  }

  events.on((event) => {
    if (event.type === 'session:created' && !underWay.has(event.session.id)) outcomes.takeUp(event.session)
    if (event.type !== 'session:deleted') return
    const { id, name } = event.session
    void underWay.get(id)?.landing.cancel(new SennitError('cancelled', `${name} was deleted.`))
  }, lifetime)

  return lifetime.of({
    land,
    /** A session's landing, or undefined if none is under way. */
    underWayOf: ({ id }: Session) => underWay.get(id)?.landing,
    unlandedWorkOf: outcomes.unlandedWorkOf,
    hasLandedBefore: outcomes.hasLandedBefore,
    radar: createRadar(dependencies, lifetime),

    /** Resolves to how the landing ended, which is `landed` if its base was already moving. */
    async cancel({ id, name }: Session): Promise<LandResult> {
      const found = underWay.get(id)
      if (!found) throw new SennitError('not-found', `${name} is not landing or waiting to land.`)
      await found.landing.cancel(new SennitError('cancelled', 'The landing was cancelled.'))
      return found.outcome
    },
  })
}
