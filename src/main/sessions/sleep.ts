import type { Duplex } from 'node:stream'
import { logFailure } from '../platform/log'
import { hasDetachedProcesses } from '../platform/processes'
import type { Launcher } from './launcher'
import type { Monitor } from './monitor'
import type { SessionRecord } from './record'
import type { SessionNeeds } from './sessions'
import { stopped } from './status-of-process'
import type { SessionStore } from './store'

const MINUTE_MS = 60_000

/** Ends agents that have long sat at their prompt, to free their memory, and resumes them when they are wanted. */
export function createSleep(services: SessionNeeds & { store: SessionStore; monitor: Monitor; launcher: Launcher }) {
  const { config, agents, store, monitor, launcher } = services
  const viewers = new Map<Duplex, string>()
  /** When each process was first seen here, or last had a viewer. */
  let seenAt = new Map<string, number>()
  const patienceMs = () => (config.state().problem ? 0 : config.current().limits.sleep_after_minutes * MINUTE_MS)

  function isDrowsy({ id, agent, status, attention, pid, queuedMessages, changedAt, inner }: SessionRecord): boolean {
    const terminal = monitor.terminalOf(id)
    if (!pid || !terminal || !inner.run?.ready || !inner.conversation.started || !agents.find(agent)?.canSleep)
      return false
    if (status === 'running' || attention || terminal.draft || queuedMessages > 0) return false
    if ([...viewers.values()].includes(id)) return false
    const since = Math.max(Date.parse(changedAt), terminal.lastInputAt ?? 0, seenAt.get(inner.run.id) ?? Date.now())
    return Date.now() - since >= patienceMs() && !hasDetachedProcesses(pid)
  }

  function look(): void {
    setTimeout(look, Math.min(patienceMs() / 2 || MINUTE_MS, MINUTE_MS))
    const sessions = patienceMs() > 0 ? store.all() : []
    const runs = sessions.flatMap(({ inner }) => inner.run?.id ?? [])
    seenAt = new Map(runs.map((run) => [run, seenAt.get(run) ?? Date.now()]))
    for (const { id, name } of sessions.filter(isDrowsy))
      launcher.sleep(id, isDrowsy).catch(logFailure(`Putting ${name} to sleep`))
  }
  look()

  return {
    /** Keeps the session of a terminal awake for as long as the viewer stays, and resolves once it is. */
    async watchedBy(viewer: Duplex, id: string): Promise<void> {
      if (viewer.destroyed) return
      viewers.set(viewer, id)
      viewer.once('close', () => {
        viewers.delete(viewer)
        const run = store.byId(id)?.inner.run
        if (run) seenAt.set(run.id, Date.now())
      })
      // As a stopped session it offers Resume, which says what is wrong.
      if (store.byId(id)?.asleep) await launcher.start(id).catch(() => monitor.apply(id, stopped))
    },
  }
}
