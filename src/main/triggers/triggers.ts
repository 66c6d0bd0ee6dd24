import { isAbsolute } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { TriggerStatus } from '../../shared/contract/triggers'
import type { SennitEvent } from '../../shared/events'
import { isPresent, type Session } from '../../shared/session'
import type { Trigger } from '../../shared/trigger-schema'
import { writeInBackground } from '../platform/disk-full'
import { realPathOf } from '../platform/inside'
import { createLifetime, type Timer } from '../platform/lifetime'
import { expandHome } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { remembered } from '../platform/remembered'
import type { Sessions } from '../sessions/sessions'
import { createCauses, type CauseNeeds } from './causes'
import { bindingKey, bindWatch, type Binding, type WatchNeeds } from './file-watch'
import { createLoops } from './loops'
import { createMissedSaves } from './missed-saves'
import { createRunner, type RunnerNeeds } from './runner'
import { createRuns, publicRun } from './runs'
import { dueAt, nextAfter } from './schedule'
import type { Firing } from './templates'

/** Timers stand still while a laptop sleeps, so the clock is read again at least this often. */
const LONGEST_TIMER_MS = 60_000

const hasRole = (role: string | undefined, session: Session | undefined) =>
  !role || role.toLowerCase() === session?.origin?.role?.toLowerCase()

const notIn = (others: Trigger[], triggers: Trigger[]) =>
  triggers.filter(({ name }) => !others.some((other) => other.name === name))

export type Triggers = ReturnType<typeof createTriggers>

/** Fires config.toml's triggers from their watches, schedules and events, following the file and the sessions. */
export function createTriggers(
  needs: RunnerNeeds & CauseNeeds & WatchNeeds & Pick<Platform, 'git'> & { sessions: Pick<Sessions, 'ancestorsOf'> },
) {
  const { db, config, events, projects, messages, sessions } = needs
  const lifetime = createLifetime()
  const runs = createRuns(needs)
  const all = () => config.lastGood()?.trigger ?? []
  const find = (name: string) => all().find((trigger) => trigger.name.toLowerCase() === name.toLowerCase())
  const causes = createCauses(needs, lifetime)
  const loops = createLoops(causes, runs, messages)
  const runner = createRunner({ ...needs, runs, causes, loops, find })
  const missedSaves = createMissedSaves(needs)
  const bindings = new Map<string, Binding>()
  /**
   * The number of the last event that has been dealt with, or null while no trigger has an event as its source. Unlike
   * the position of `events.consume`, it commits with the firings, so that no event fires a trigger twice.
   */
  const lastEvent = remembered<number | null>(db, 'trigger-last-event')
  /** The triggers of the config as it was last seen. */
  const lastSeen = remembered<Trigger[]>(db, 'triggers-last-seen')
  const active = () => all().filter(({ name }) => !runs.stateOf(name).paused)
  const bind = (trigger: Trigger, session: Session) =>
    bindWatch({ ...needs, runs, runner, loops, missedSaves, lifetime }, trigger, session)
  let timer: Timer | undefined

  function isInRepo(written: string | undefined, repo: string | null): boolean {
    if (!written || !repo) return !written
    const path = expandHome(written)
    return isAbsolute(path)
      ? realPathOf(path) === repo
      : projects.at(repo)?.name.toLowerCase() === written.toLowerCase()
  }

  const isBoundBy = ({ repo, role }: { repo?: string; role?: string }, session: Session) =>
    !session.mirrorOf && isInRepo(repo, session.repo) && hasRole(role, session)

  /** A session that a trigger started must not set off a trigger that starts more sessions. */
  const wouldMultiply = ({ action: { type } }: Trigger, session: Session) =>
    (type === 'session' || type === 'scenario') &&
    [session, ...sessions.ancestorsOf(session)].some(({ origin }) => origin?.trigger !== undefined)

  /** A watch is bound to one session in each worktree: the one that has been there longest. */
  function boundSessions(trigger: Trigger): Session[] {
    const { watch } = trigger
    if (!watch) return []
    const inRepos = sessions.all().filter((session) => isPresent(session) && session.repo)
    const live = inRepos.filter((session) => isBoundBy(watch, session) && !wouldMultiply(trigger, session))
    return [...new Map(live.toReversed().map((session) => [session.worktreeId, session])).values()].toReversed()
  }

  function rebind(): void {
    const wanted = new Map(
      active().flatMap((trigger) =>
        boundSessions(trigger).map((session) => [bindingKey(trigger, session), { trigger, session }] as const),
      ),
    )
    for (const [key, binding] of bindings) {
      if (wanted.has(key)) continue
      bindings.delete(key)
      binding.end()
      runs.announce(binding.trigger)
    }
    for (const [key, { trigger, session }] of wanted) if (!bindings.has(key)) bindings.set(key, bind(trigger, session))
  }

  /** An agent may have saved and exited while no engine ran. */
  function endLeftoverWatches(): void {
    const leftovers = new Set(missedSaves.keys().filter((key) => !bindings.has(key)))
    for (const session of leftovers.size > 0 ? sessions.all() : [])
      for (const trigger of active()) if (leftovers.delete(bindingKey(trigger, session))) bind(trigger, session).end()
    for (const key of leftovers) missedSaves.forget(key)
  }

  /** Fires what is due. Each time is marked as dealt with before its run starts, so none fires twice. */
  function fireDue(): void {
    timer?.cancel()
    const now = Date.now()
    const scheduled = active().flatMap((trigger) => (trigger.schedule ? { trigger, schedule: trigger.schedule } : []))
    for (const { trigger, schedule } of scheduled) {
      const { handled } = runs.stateOf(trigger.name)
      const isKnown = handled?.schedule === JSON.stringify(schedule)
      const due = isKnown ? dueAt(schedule, trigger.policy?.catch_up ?? true, handled.at, now) : null
      if (!due && isKnown) continue
      const { name } = trigger
      runner.submit(due?.fires ? [{ trigger: name, firing: { cause: 'On schedule' } }] : [], () => {
        runs.setState(name, { handled: { at: due?.handled ?? now, schedule: JSON.stringify(schedule) } })
        if (due?.skipped) runner.skip(name, { cause: 'Missed' }, due.skipped)
      })
    }
    const soonest = Math.min(...scheduled.map(({ trigger }) => nextRunOf(trigger) ?? Infinity))
    if (scheduled.length > 0)
      timer = lifetime.after(Math.min(Math.max(soonest - Date.now(), 0), LONGEST_TIMER_MS), tick)
  }

  function tick(): void {
    writeInBackground('Keeping the schedules', fireDue)
  }

  function nextRunOf({ name, schedule }: Trigger): number | null {
    const { paused, handled } = runs.stateOf(name)
    const next = schedule && !paused ? nextAfter(schedule, handled?.at ?? Date.now()) : Infinity
    return Number.isFinite(next) ? next : null
  }

  function firingOf(trigger: Trigger, event: SennitEvent): Firing | undefined {
    const source = trigger.event
    // A turn that ends with a plan has not done the work, and waits for an answer.
    const type = event.type === 'session:done' && event.session.attention?.isPlan ? 'session:waiting' : event.type
    if (source?.on === type && 'session' in event) {
      const { session } = event
      // A session that is resumed with its result still uncleared has not finished anything new.
      const isEcho = event.type === 'session:done' && session.pid === null
      return isBoundBy(source, session) && !wouldMultiply(trigger, session) && !isEcho
        ? { cause: `${session.name} is ${type.replace('session:', '')}`, session, chain: causes.behindTurn(session.id) }
        : undefined
    }
    if (source?.on === event.type && 'pullRequest' in event) {
      const { sessionId, projectId, pullRequest, status, task } = event
      const [session, repo] = [sessions.byId(sessionId), projects.get(projectId)?.path]
      if (!repo || !isInRepo(source.repo, repo) || !hasRole(source.role, session)) return undefined
      if ((source.status ?? status).toLowerCase() !== status || (session && wouldMultiply(trigger, session)))
        return undefined
      const about = { repo, session, status, pullRequest, task: task ?? undefined }
      return { cause: `#${pullRequest.number}: ${status}`, ...about, chain: causes.behindTurn(sessionId) }
    }
    if (source?.on !== 'task:status' || event.type !== 'document:updated' || !event.changes.status) return undefined
    const [repo, status] = [projects.get(event.projectId)?.path, String(event.changes.status.new).toLowerCase()]
    if (!repo || !isInRepo(source.repo, repo) || (source.status && source.status.toLowerCase() !== status))
      return undefined
    const session = sessions
      .all()
      .findLast(({ task, projectId }) => task === event.slug && projectId === event.projectId)
    // A change that the engine made, as after a merge, is put down to the task's session.
    const author = event.by === 'user' ? undefined : (sessions.find(event.by) ?? session)
    if (!hasRole(source.role, session) || (author && wouldMultiply(trigger, author))) return undefined
    const chain = author ? causes.behindTurn(author.id) : causes.behindTaskChange(event.slug)
    return { cause: `${event.slug} is ${status}`, repo, session, task: event.slug, status, chain }
  }

  /**
   * Runs and state are stored by name, so they are dropped when another trigger takes that name. A trigger keeps them
   * if only its name has changed, or if it comes back as it was, as after Undo.
   */
  function followNames(): void {
    const now = config.lastGood()?.trigger
    const before = lastSeen.get()
    if (!now || isDeepStrictEqual(now, before)) return
    const removed = notIn(now, before ?? now)
    for (const trigger of removed) runs.setState(trigger.name, { removedAs: trigger })
    for (const trigger of notIn(before ?? now, now)) {
      const { name } = trigger
      if (!isDeepStrictEqual(runs.stateOf(name).removedAs, trigger)) runs.forget(name)
      const renamed = removed.find((each) => isDeepStrictEqual({ ...each, name }, trigger))
      if (renamed) runs.rename(renamed.name, name)
    }
    lastSeen.set(now)
  }

  function rearm(): void {
    writeInBackground('Following the names of triggers', followNames)
    tick()
    rebind()
  }

  const present = new Set(sessions.all().flatMap((session) => (isPresent(session) ? session.id : [])))
  function keepArmed(event: SennitEvent): void {
    if (event.type === 'config:changed') return rearm()
    if (!('session' in event)) return
    const { id } = event.session
    const isHere = isPresent(event.session) && event.type !== 'session:deleted'
    if (isHere !== present.has(id) && (isHere ? present.add(id) : present.delete(id))) rebind()
  }

  function markHandled(seq: number): void {
    const last = lastEvent.get() ?? null
    const next = all().some(({ event }) => event) ? Math.max(seq, last ?? 0) : null
    if (next !== last) lastEvent.set(next)
  }

  function fireOn(event: SennitEvent): void {
    // A change of the config moves the position too, so that a new trigger never fires for what came before it.
    if (!/^session:(done|waiting|stopped)$|^pr:|^document:updated$|^config:changed$/.test(event.type)) return
    const firings = active().flatMap((trigger) => {
      const firing = firingOf(trigger, event)
      return firing ? { trigger: trigger.name, firing } : []
    })
    writeInBackground('Firing triggers', () => runner.submit(firings, () => markHandled(event.seq)))
  }

  // These are the events that the last engine did not get to, and those that this one recorded while it started.
  const startedAt = events.latest()
  for (const event of events.sinceStart(lastEvent.get() ?? undefined)) fireOn(event)
  writeInBackground('Starting triggers', () => markHandled(startedAt))
  events.on(keepArmed, lifetime)
  events.on(fireOn, lifetime)
  lifetime.defer(() => bindings.forEach((binding) => binding.release()))
  rearm()
  writeInBackground('Ending watches', endLeftoverWatches)

  return lifetime.of({
    all,
    find,
    runs,
    runner,
    causes,
    boundSessions,

    /** Takes in a trigger that has just been saved, without waiting for the config's event. */
    noteSaved(name: string, formerName = name): void {
      followNames()
      if (formerName !== name) runs.rename(formerName, name)
      rearm()
    },

    /** What fell due during a pause is not made up for. */
    setPaused(name: string, paused: boolean): void {
      runs.setState(name, { paused, handled: undefined })
      rearm()
    },

    statusOf(trigger: Trigger): TriggerStatus {
      const { name } = trigger
      const own = [...bindings.values()].filter((binding) => binding.trigger === name)
      const nameOf = ({ session }: { session: string }) => sessions.byId(session)?.name ?? session
      const [next, lastRun] = [nextRunOf(trigger), runs.latest(name, 1)[0]]
      const problems = own.flatMap((binding) =>
        binding.problem ? `${nameOf(binding)} is not watched: ${binding.problem.replace(/\.$/, '')}.` : [],
      )
      return {
        name,
        definition: trigger,
        paused: runs.stateOf(name).paused ?? false,
        nextRunAt: next ? new Date(next).toISOString() : null,
        watching: own.filter(({ problem }) => problem === null).map(nameOf),
        degraded: problems.join(' ') || null,
        lastRun: lastRun ? publicRun(lastRun) : null,
      }
    },
  })
}
