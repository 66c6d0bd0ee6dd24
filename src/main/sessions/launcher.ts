import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { SennitError } from '../../shared/errors'
import type { Agent } from '../agents/agent'
import type { Agents } from '../agents/catalog'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import { logFailure } from '../platform/log'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { shellQuote } from '../platform/shell-quote'
import type { Terminals } from '../terminals/terminals'
import type { Monitor } from './monitor'
import type { SessionRecord } from './record'
import { launched, stopped } from './status-of-process'
import type { SessionStore } from './store'
import type { Typing } from './typing'
import { sessionVariables } from './variables'

/** Many agents starting together can hang for minutes. Each holds a place until it is ready, or for `HOLD_MS`. */
const AGENTS_STARTING_AT_ONCE = 4
const HOLD_MS = 5000

interface Services extends Platform {
  store: SessionStore
  terminals: Terminals
  agents: Agents
  monitor: Monitor
  typing: Typing
  /** Of the engine's HTTP server. */
  origin: string
}

export type Launcher = ReturnType<typeof createLauncher>

/** Starts and ends the process of a session. */
export function createLauncher(services: Services) {
  const { store, terminals, agents, monitor, typing, environment, paths, origin } = services
  const inOrder = keyedQueue()
  const starting = pLimit(AGENTS_STARTING_AT_ONCE)

  /** A conversation with nothing in it cannot be resumed, and its id cannot be used again. */
  function conversationFor({ inner: { conversation } }: SessionRecord) {
    return conversation.started ? conversation : { id: randomUUID(), transcript: null, started: false }
  }

  async function spawn(session: SessionRecord, agent: Agent): Promise<void> {
    const { id, model, permissions, worktreePath: cwd } = session
    const command = await agents.locate(agent)
    const hookUrl = `${origin}/hook`
    const env = await environment.forChild({
      ...sessionVariables(session),
      SENNIT_TOKEN: session.inner.token,
      SENNIT_HOOK_URL: hookUrl,
    })
    const conversation = conversationFor(session)
    const prompt = session.inner.unsentPrompt
    const plan = await agent.launch({
      cwd,
      prompt,
      model,
      permissions,
      conversation: { kind: conversation.started ? 'resume' : 'new', id: conversation.id },
      hookUrl,
      hookCommand: `${shellQuote(join(paths.bin, 'sennit'))} hook`,
      stateFolder: privateFolder(join(paths.sessions, id)),
      env,
    })
    // Only hooks can say that a prompt was taken in. Without them, starting the program is the evidence.
    const sent = agent.readHook
      ? { conversation }
      : { conversation: { ...conversation, started: true }, unsentPrompt: null }
    const launch = { run: newId(), hasPrompt: prompt !== null, alwaysReports: agent.reportsStatus ?? false }
    // Saved first, so that an engine that dies here still knows the process as its own.
    monitor.apply(id, (current) => launched({ ...current, inner: { ...current.inner, ...sent } }, launch))
    try {
      const request = { id, run: launch.run, command, args: plan.args, cwd, env: { ...env, ...plan.env } }
      const terminal = await terminals.spawn(request)
      if (monitor.terminalOf(id)?.run !== terminal.run) await monitor.observe(terminal)
    } catch (error) {
      monitor.apply(id, (current) => stopped({ ...current, inner: session.inner }))
      throw error
    }
    if (plan.typePrompt && prompt) typing.submit(id, prompt).catch(logFailure(`Typing the prompt of ${session.name}`))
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
            hint: 'Put the folder back, or start a new session from its branch.',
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
