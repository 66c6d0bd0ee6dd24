import { isDeepStrictEqual } from 'node:util'
import pLimit, { type LimitFunction } from 'p-limit'
import type { CheckResult } from '../../../shared/contract/review'
import { SennitError } from '../../../shared/errors'
import { groupIdOf } from '../../../shared/project'
import { isLanding, type Check, type Session } from '../../../shared/session'
import type { LocalEvents } from '../../platform/events'
import type { Handlers } from '../../platform/handlers'
import { newId } from '../../platform/ids'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import { fingerprint } from '../../platform/paths'
import type { Platform } from '../../platform/platform'
import { rememberedByKey } from '../../platform/remembered'
import type { Sessions } from '../../sessions/sessions'
import { repoConfig } from '../../worktrees/repo-config'
import { refusalOf } from '../../worktrees/setup/commands'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import { checkResult, clearScratch, endProcessesOf, scratchIn, type Scratch } from '../landing/check'
import { refuseStrangersCode } from '../landing/hosts'
import { liveOutput, type LiveOutput } from '../landing/live-output'
import { checkOf, type StartDependencies } from '../landing/start'

/** For each repository. A check can take every core, and twenty sessions can finish together. */
const CHECKS_AT_ONCE = 2
const WAITING: Check = { state: 'running', text: 'Waiting for other checks to end.' }
const RUNNING: Check = { state: 'running', text: 'The check is running.' }

/** By worktree id, the tree of the files that a check is about. */
type Trees = Record<string, string>

interface Outcome extends Omit<CheckResult, 'session'> {
  trees: Trees
  settings: string
  commands: (string | null)[]
  /** What follows a check after a turn has been done about it. */
  isFollowedUp?: boolean
}

interface Run {
  shown: Check | null
  trees?: Trees
  output: LiveOutput
  abort: AbortController
  ended: Promise<Outcome>
}

type Dependencies = Pick<Platform, 'db' | 'events' | 'config' | 'paths' | 'environment'> &
  StartDependencies & { surveys: Surveys; sessions: Pick<Sessions, 'showOnCard'> }

export type Checks = ReturnType<typeof createChecks>

/** Checks a worktree's files without landing them, and keeps the result on its sessions' cards until the files change. */
export function createChecks(dependencies: Dependencies) {
  const { db, events, config, paths, worktrees, bases, surveys, sessions } = dependencies
  const lifetime = createLifetime()
  /** These three go by the id of the worktree that includes the others. */
  const outcomes = rememberedByKey<Outcome>(db, 'check-outcome')
  const runs = new Map<string, Run>()
  const watched = new Map<string, (() => void)[]>()
  const scratches = rememberedByKey<Scratch>(db, 'check-scratch')
  const limits = new Map<string | null, LimitFunction>()

  /** Brings the cards up to date. Nothing else watches a worktree at rest, and an edit by hand must show too. */
  function show(id: string): void {
    const outcome = outcomes.get(id)
    const check = runs.get(id)?.shown ?? (outcome ? { state: outcome.state, text: outcome.text } : null)
    for (const session of sessions.inWorktree(id)) if (!session.mirrorOf) sessions.showOnCard(session.id, { check })
    if (check && worktrees.byId(id)) {
      if (!watched.has(id))
        watched.set(
          id,
          worktrees.groupOf(id).map((each) => surveys.keepFresh(each.id)),
        )
      return
    }
    watched.get(id)?.forEach((release) => release())
    watched.delete(id)
  }

  function drop(id: string): void {
    outcomes.delete(id)
    show(id)
  }

  const cancel = (id: string, why: string) => runs.get(id)?.abort.abort(new SennitError('cancelled', why))

  async function clear(key: string, scratch: Scratch): Promise<void> {
    await clearScratch(dependencies, scratch).then(() => scratches.delete(key), logFailure('Clearing up after a check'))
  }

  /** The scratch folder is on record while it exists, so that the next engine can clear it up. */
  function inScratch<T>(
    moves: Scratch['moves'],
    signal: AbortSignal,
    work: (scratch: Scratch) => Promise<T>,
  ): Promise<T> {
    const key = newId()
    const scratch = scratchIn(paths, key, moves)
    const interrupt = () => void endProcessesOf(scratch).catch(logFailure('Cancelling a check'))
    scratches.set(key, scratch)
    signal.addEventListener('abort', interrupt)
    return work(scratch).finally(() => (signal.removeEventListener('abort', interrupt), clear(key, scratch)))
  }

  /** Changes whenever config.toml changes what a check of this worktree would run. */
  function settingsOf(id: string): string {
    const tables = worktrees.groupOf(id).map((each) => repoConfig(config, worktrees.repoOf(each) ?? each.path))
    return fingerprint(JSON.stringify(tables.map((own) => [own?.copy, own?.prepare, own?.setup, own?.check])))
  }

  function dropIfReconfigured(): void {
    for (const [id, { settings }] of outcomes.entries())
      if (!worktrees.byId(id) || (config.lastGood() && settings !== settingsOf(id))) drop(id)
  }

  /** As in a landing, the check comes from the base, so that the work being checked cannot choose it. */
  async function commandsFor({ name, worktreeId }: Pick<Session, 'name' | 'worktreeId'>): Promise<(string | null)[]> {
    const commands = []
    for (const worktree of worktrees.groupOf(worktreeId)) {
      refuseStrangersCode(worktree)
      const repo = worktrees.repoOf(worktree) ?? worktree.path
      const { check, obstacle, source } = await checkOf(dependencies, repo, await bases.of(worktree))
      if (obstacle) throw refusalOf(obstacle, { repo, branch: source })
      commands.push(check)
    }
    if (commands.some(Boolean)) return commands
    throw new SennitError('not-found', `The project of ${name} has no check.`, {
      hint: "Set `check` in the project's settings, or in its sennit.toml.",
    })
  }

  /** The base may have moved to another check. */
  async function dropIfOtherCheck(worktreeId: string): Promise<void> {
    const now = await commandsFor({ name: '', worktreeId }).catch(() => null)
    const outcome = !lifetime.signal.aborted && outcomes.get(worktreeId)
    if (outcome && !isDeepStrictEqual(now, outcome.commands)) drop(worktreeId)
  }

  async function checkNow(session: Session, commands: (string | null)[], run: Omit<Run, 'ended'>): Promise<Outcome> {
    const { signal } = run.abort
    const [group, settings] = [worktrees.groupOf(session.worktreeId), settingsOf(session.worktreeId)]
    const taken: { id: string; repo: string; survey: Survey; release: () => void }[] = []
    try {
      for (const worktree of group) {
        signal.throwIfAborted()
        const survey = await surveys.take(worktree.id)
        taken.push({
          id: worktree.id,
          repo: worktrees.repoOf(worktree) ?? worktree.path,
          survey,
          release: survey.hold(),
        })
      }
      const trees = Object.fromEntries(taken.map(({ id, survey }) => [id, survey.snapshot.tree]))
      Object.assign(run, { trees, shown: RUNNING })
      show(session.worktreeId)
      const options = { commands, signal, output: run.output, surveys: taken.map(({ survey }) => survey) }
      const moves = taken.map(({ repo, survey }) => ({ repo, to: survey.snapshot.head }))
      const { succeeded, how, tail } = await inScratch(moves, signal, (scratch) =>
        checkResult(dependencies, session, scratch, options),
      )
      // This cancels the run if the files have changed in a way that the watcher has not reported yet.
      if (!signal.aborted) for (const { id } of group) await surveys.take(id)
      const text = succeeded ? 'The check passed.' : `The check failed: it ${how}.`
      return { trees, settings, commands, state: succeeded ? 'passed' : 'failed', text, output: tail }
    } finally {
      for (const { release } of taken) release()
    }
  }

  async function carryOut(session: Session, run: Omit<Run, 'ended'>): Promise<Outcome> {
    const { repo, worktreeId } = session
    const { signal } = run.abort
    const commands = await commandsFor(session)
    const inItsTurn = limits.get(repo) ?? pLimit(CHECKS_AT_ONCE)
    limits.set(repo, inItsTurn)
    signal.throwIfAborted()
    run.shown = inItsTurn.activeCount < CHECKS_AT_ONCE ? RUNNING : WAITING
    show(worktreeId)
    const outcome = await new Promise<Outcome>((resolve, reject) => {
      // One that has begun has processes to end first.
      signal.addEventListener('abort', () => run.trees ?? reject(signal.reason))
      inItsTurn(() => checkNow(session, commands, run)).then(resolve, reject)
    }).finally(() => signal.throwIfAborted())
    outcomes.set(worktreeId, outcome)
    return outcome
  }

  /** A session that is being checked already is not checked twice: the caller gets the run that is under way. */
  async function start(session: Session): Promise<Run> {
    const { name, repo, mirrorOf, worktreeId: id } = session
    if (!repo || mirrorOf) throw new SennitError('invalid-input', `${name} has no work of its own in a repository.`)
    if (isLanding(session)) throw new SennitError('conflict', `${name} is landing, which runs the check.`)
    for (let last = runs.get(id); last; last = runs.get(id)) {
      if (!last.abort.signal.aborted) return last
      await Promise.allSettled([last.ended])
    }
    const begun: Omit<Run, 'ended'> = { shown: null, output: liveOutput(), abort: new AbortController() }
    const ended = carryOut(session, begun).finally(() => {
      begun.output.end()
      runs.delete(id)
      if (!lifetime.signal.aborted) show(id)
    })
    const run = Object.assign(begun, { ended })
    runs.set(id, run)
    return run
  }

  function onSurvey({ worktree, survey }: LocalEvents['survey:taken']): void {
    const id = groupIdOf(worktree)
    const isOutdated = (trees?: Trees) => trees !== undefined && trees[worktree.id] !== survey.snapshot.tree
    if (isOutdated(runs.get(id)?.trees)) cancel(id, `The files of ${worktree.name} changed during the check.`)
    if (isOutdated(outcomes.get(id)?.trees)) drop(id)
    else if (outcomes.get(id)) void dropIfOtherCheck(id)
  }

  events.onLocal('survey:taken', onSurvey, lifetime)
  events.on((event) => {
    if (event.type === 'worktree:removed') drop(event.worktree.id)
    if (event.type === 'config:changed') dropIfReconfigured()
    if (!('session' in event) || event.session.mirrorOf) return
    const { name, worktreeId, check } = event.session
    if (event.type === 'session:deleted') cancel(worktreeId, `${name} was deleted.`)
    else if (isLanding(event.session)) cancel(worktreeId, `${name} is landing, which runs the check.`)
    else if (event.type === 'session:created' && (check || outcomes.get(worktreeId))) show(worktreeId)
  }, lifetime)
  lifetime.defer(() => {
    for (const id of runs.keys()) cancel(id, 'The engine is stopping.')
    for (const releases of watched.values()) releases.forEach((release) => release())
  })
  dropIfReconfigured()
  for (const { check, worktreeId } of sessions.all()) if (check) show(worktreeId)
  for (const [key, scratch] of scratches.entries()) void clear(key, scratch)

  async function check(session: Session, onOutput?: (output: LiveOutput) => Promise<void>): Promise<CheckResult> {
    const { ended, output } = await start(session)
    const [{ state, text, output: tail }] = await Promise.all([ended, onOutput?.(output)])
    return { session: session.name, state, text, output: tail }
  }

  function markFollowedUp({ worktreeId }: Session): void {
    const outcome = outcomes.get(worktreeId)
    if (outcome) outcomes.set(worktreeId, { ...outcome, isFollowedUp: true })
  }

  const handlers = {
    'check.run': (_input, { subject, send, signal }) => check(subject, (output) => output.follow(send, signal)),

    async 'check.cancel'(_input, { subject: { name, worktreeId } }) {
      const run = runs.get(worktreeId)
      if (!run) throw new SennitError('not-found', `${name} is not being checked.`)
      cancel(worktreeId, 'The check was cancelled.')
      await Promise.allSettled([run.ended])
      return null
    },

    async 'check.output'(_input, { subject: { worktreeId }, send, signal }) {
      await (runs.get(worktreeId)?.output.follow(send, signal) ?? send(outcomes.get(worktreeId)?.output ?? ''))
      return null
    },
  } satisfies Partial<Handlers>

  return lifetime.of({
    check,
    handlers,
    markFollowedUp,
    outcomeOf: ({ worktreeId }: Session) => outcomes.get(worktreeId),
  })
}
