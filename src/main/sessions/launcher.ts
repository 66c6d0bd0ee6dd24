import { existsSync } from 'node:fs'
import pLimit from 'p-limit'
import { SennitError } from '../../shared/errors'
import type { Agent } from '../agents/agent'
import type { Agents } from '../agents/catalog'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import type { Terminals } from '../terminals/terminals'
import type { Setup } from '../worktrees/setup/setup'
import type { Worktrees } from '../worktrees/worktrees'
import { planLaunch } from './launch-plan'
import type { Monitor } from './monitor'
import type { SessionRecord } from './record'
import { launched, stopped } from './status-of-process'
import type { SessionStore } from './store'
import type { Typing } from './typing'

/** Many agents starting together can hang for minutes. Each holds a place until it is ready, or for `HOLD_MS`. */
const AGENTS_STARTING_AT_ONCE = 4
const HOLD_MS = 5000

interface Services extends Platform {
  store: SessionStore
  terminals: Terminals
  agents: Agents
  monitor: Monitor
  typing: Typing
  worktrees: Worktrees
  setup: Setup
  /** Of the engine's HTTP server. */
  origin: string
}

export type Launcher = ReturnType<typeof createLauncher>

/** Starts and ends the process of a session. */
export function createLauncher(services: Services) {
  const { store, terminals, agents, monitor, typing } = services
  const inOrder = keyedQueue()
  const starting = pLimit(AGENTS_STARTING_AT_ONCE)

  async function spawn(session: SessionRecord, agent: Agent): Promise<void> {
    const { id, inner } = session
    const { program, conversation, typePrompt } = await planLaunch(services, session, agent)
    const prompt = inner.unsentPrompt
    // Only hooks can say that a prompt was taken in. Without them, starting the program is the evidence.
    const sent = agent.readHook
      ? { conversation }
      : { conversation: { ...conversation, started: true }, unsentPrompt: null }
    const launch = { run: newId(), hasPrompt: prompt !== null, alwaysReports: agent.reportsStatus ?? false }
    // Saved first, so that an engine that dies here still knows the process as its own.
    monitor.apply(id, (current) => launched({ ...current, inner: { ...current.inner, ...sent } }, launch))
    try {
      const terminal = await terminals.spawn({ id, run: launch.run, ...program })
      if (monitor.terminalOf(id)?.run !== terminal.run) await monitor.observe(terminal)
    } catch (error) {
      monitor.apply(id, (current) => stopped({ ...current, inner: session.inner }))
      throw error
    }
    if (typePrompt && prompt) typing.submit(id, prompt).catch(logFailure(`Typing the prompt of ${session.name}`))
  }

  function spawnInTurn(session: SessionRecord, agent: Agent): Promise<void> {
    return new Promise((resolve, reject) => {
      starting(async () => {
        resolve(await spawn(session, agent))
        await monitor.settles(session.id, ({ inner: { run } }) => !run || run.ready, HOLD_MS)
      }).catch(reject)
    })
  }

  return {
    /** Starts the session's agent unless it is live, on its own conversation if it has one. */
    start: (id: string) =>
      inOrder(id, async () => {
        const session = store.get(id)
        if (session.inner.run) return session
        if (!existsSync(session.worktreePath)) {
          throw new SennitError('not-found', `The worktree of ${session.name} is missing: ${session.worktreePath}.`, {
            hint: `Put the folder back, or check its branch out again with \`sennit worktree repair ${session.name}\`.`,
          })
        }
        const { agent } = agents.named(session.agent)
        await (agent.reportsStatus ? spawnInTurn(session, agent) : spawn(session, agent))
        return store.get(id)
      }),

    stop: (id: string) =>
      inOrder(id, async () => {
        const { tabs, inner } = store.update(id, (session) => {
          const { run } = session.inner
          return run ? { ...session, inner: { ...session.inner, run: { ...run, stopping: true } } } : session
        })
        await Promise.all([terminals.stop(id), ...tabs.map(({ terminal }) => terminals.remove(terminal))])
        const wasOn = (session: SessionRecord) => inner.run || session.stopReason === 'interrupted'
        return monitor.apply(id, (session) => ({ ...(wasOn(session) ? stopped(session) : session), tabs: [] }))
      }),
  }
}
