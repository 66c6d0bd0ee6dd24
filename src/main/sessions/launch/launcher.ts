import { existsSync } from 'node:fs'
import pLimit from 'p-limit'
import { explain, SennitError } from '../../../shared/errors'
import type { Agent } from '../../agents/agent'
import type { Caller } from '../../platform/handlers'
import { newId } from '../../platform/ids'
import { keyedQueue } from '../../platform/keyed-queue'
import { logFailure } from '../../platform/log'
import { publicPart, type SessionRecord } from '../record'
import { isLive, withRun, type LiveRecord } from '../status/changes'
import type { Monitor } from '../status/monitor'
import {
  awaitsSetup,
  cutOffInSetup,
  failedToStart,
  heldBySetup,
  launched,
  putToSleep,
  stopped,
} from '../status/of-process'
import type { Typing } from '../terminal/typing'
import type { Uses } from '../uses'
import { mendFailedStarts } from './failed-starts'
import { takesEnvrc, type Omissions, type PlanLaunch } from './plan'

/** Many agents starting together can hang for minutes. Each holds a place until it is ready, or for `HOLD_MS`. */
const AGENTS_STARTING_AT_ONCE = 4
const HOLD_MS = 5000

interface Needs extends Uses<
  'events' | 'lifetime' | 'store' | 'terminals' | 'agents' | 'worktrees' | 'setup' | 'participants'
> {
  monitor: Monitor
  typing: Typing
  plan: PlanLaunch
}

type Change = (session: SessionRecord) => SessionRecord

export const withPrompt = (session: SessionRecord, unsentPrompt: string | null): SessionRecord => ({
  ...session,
  inner: { ...session.inner, unsentPrompt },
})

const worksAlone = ({ mirrorOf, inner }: SessionRecord) => !mirrorOf && !inner.allowsConcurrent

/** A trigger's command has the user's rights too, but carries a mark. */
const isPerson = (caller?: Caller) => caller?.kind === 'user' && !caller.mark

export type Launcher = ReturnType<typeof createLauncher>

/** Starts and ends the process of a session. */
export function createLauncher(needs: Needs) {
  const { events, lifetime, store, terminals, agents, worktrees, setup, participants, monitor, typing, plan } = needs
  const inOrder = keyedQueue()
  const starting = pLimit(AGENTS_STARTING_AT_ONCE)

  /** Sessions that still read as stopped, but are about to run. */
  const resuming = new Set<string>()
  const failedStarts = mendFailedStarts({ ...needs, startAgain })

  function refuseIfCheckoutTaken(session: SessionRecord): void {
    if (session.status !== 'stopped' || !worksAlone(session) || worktrees.get(session.worktreeId).kind !== 'main')
      return
    const isAtWork = ({ id, status }: SessionRecord) => id !== session.id && (status !== 'stopped' || resuming.has(id))
    const rival = store.inWorktree(session.worktreeId).find((other) => isAtWork(other) && worksAlone(other))
    if (!rival) return
    throw new SennitError('conflict', `${rival.name} is already working in ${session.worktreePath}.`, {
      hint: `Stop it first, or continue in a worktree with \`sennit fork ${session.name}\`.`,
    })
  }

  /** `change` has been made to `session`, and is saved together with the new process. */
  async function spawn(session: SessionRecord, agent: Agent, omit: Omissions = {}, change?: Change): Promise<void> {
    const { id, inner } = session
    const { program, conversation, typePrompt, asksTrust } = await plan(session, agent, omit)
    const { unsentPrompt: prompt, forkedConversation } = inner
    // Only hooks or watching can say that a prompt was taken in. Otherwise starting the program is the evidence.
    const sent =
      agent.readHook || agent.watch
        ? { conversation }
        : { conversation: { ...conversation, started: true }, unsentPrompt: null }
    const next = { run: newId(), hasPrompt: prompt !== null, alwaysReports: agent.reportsStatus ?? false }
    // Whatever is left of its last run, such as a crashed agent's server, would otherwise run twice or block this one.
    if (session.stopReason || session.asleep) await terminals.stop(id)
    // The process is saved before it is started, so that an engine that dies here still knows it as its own.
    monitor.apply(id, (before) => {
      const current = change?.(before) ?? before
      return launched({ ...current, inner: { ...current.inner, forkedConversation, ...sent } }, next)
    })
    if (prompt && !typePrompt) events.emitLocal('session:prompted', { id, text: prompt })
    if (asksTrust) monitor.apply(id, (current) => (isLive(current) ? withRun(current, { asksTrust }) : current))
    failedStarts.noteLaunch(next.run, { before: inner, omit })
    try {
      const terminal = await monitor.whileSpawning(id, async () => {
        if (inner.run) await terminals.stop(id)
        return terminals.spawn({ id, run: next.run, ...program })
      })
      if (monitor.terminalOf(id)?.run !== terminal.run) await monitor.observe(terminal)
    } catch (error) {
      monitor.apply(id, (current) => stopped({ ...current, inner: session.inner }))
      // The change has ended whatever the session was waiting for, and nobody may be there to get the error.
      if (change) showFailedStart(id, error)
      throw error
    }
    if (typePrompt && prompt) typing.submit(id, prompt).catch(logFailure(`Typing the prompt of ${session.name}`))
  }

  function spawnInTurn(session: SessionRecord, agent: Agent, change?: Change): Promise<void> {
    return new Promise((resolve, reject) => {
      starting(async () => {
        resolve(await spawn(session, agent, {}, change))
        await monitor.settles(session.id, ({ inner: { run } }) => !run || run.ready, HOLD_MS)
      }).catch(reject)
    })
  }

  async function spawnAsNeeded(session: SessionRecord, agent: Agent, change?: Change): Promise<SessionRecord> {
    await (agent.reportsStatus ? spawnInTurn(session, agent, change) : spawn(session, agent, {}, change))
    return store.get(session.id)
  }

  /** For a start that nobody is waiting for, so that the card has to say what went wrong. */
  function showFailedStart(id: string, error: unknown): void {
    if (store.byId(id)) monitor.apply(id, (current) => failedToStart(current, explain(error), newId()))
  }

  /** Replaces a process that never came to work, without the session showing as stopped in between. */
  function startAgain(
    { id, inner: { run } }: LiveRecord,
    omit: Omissions,
    held: Partial<SessionRecord['inner']> = {},
  ): void {
    inOrder(id, async () => {
      const session = store.byId(id)
      if (session?.inner.run?.id !== run.id) return
      try {
        await spawn({ ...session, inner: { ...session.inner, ...held } }, agents.named(session.agent).agent, omit)
      } catch (error) {
        showFailedStart(id, error)
      }
    }).catch(logFailure('Starting an agent again'))
  }

  /** What a session did while it is being moved would be left behind, so no message starts it. Resuming ends that. */
  function noteMoving(id: string, isMoving: boolean): void {
    if ((store.get(id).isMoving ?? false) !== isMoving)
      store.update(id, (session) => ({ ...session, isMoving: isMoving || undefined }))
  }

  /** A `change` is saved only together with the start, so a refusal leaves the session as it was. */
  async function launch(id: string, caller?: Caller, change?: Change): Promise<SessionRecord> {
    const changed = change ?? ((same) => same)
    const session = changed(store.get(id))
    if (session.inner.run) return session
    if (session.isMoving) throw new SennitError('conflict', `${session.name} is being moved to another machine.`)
    if (!existsSync(session.worktreePath)) {
      throw new SennitError('not-found', `The worktree of ${session.name} is missing: ${session.worktreePath}.`, {
        hint: `Put the folder back, or check its branch out again with \`sennit worktree repair ${session.name}\`.`,
      })
    }
    if (worktrees.get(session.worktreeId).setup) {
      return monitor.apply(id, (current) => heldBySetup(changed(current), setup.jobOf(session.worktreeId).need))
    }
    // The set-up needs nobody any more, though the agent's turn to start may be some seconds off.
    if (awaitsSetup(session)) monitor.apply(id, (current) => heldBySetup(current, null))
    const { agent } = agents.named(session.agent)
    // A shell has the user's rights, which must pass neither to an agent nor from one.
    if (session.isShell !== (agent.isShell ?? false)) {
      const kind = session.isShell ? 'a shell' : 'an agent'
      throw new SennitError(
        'conflict',
        `${session.name} was started as ${kind}, which "${session.agent}" no longer is.`,
        {
          hint: `Put [agents.${session.agent}] in config.toml back as it was, or start another session in its worktree.`,
        },
      )
    }
    if (isPerson(caller) && takesEnvrc(session)) await setup.loadEnvrc(session.worktreeId)
    if (session.inner.unsentPrompt && !agent.readHook && !session.inner.hasNewWorktree)
      for (const step of participants.beforePrompt) await step(publicPart(session))
    return spawnAsNeeded(session, agent, change)
  }

  /** Brings a session that waits for set-up in line with it, and starts its agent once it is done. */
  const followSetup = (id: string) =>
    inOrder(id, async () => {
      const session = store.byId(id)
      if (!session || !awaitsSetup(session)) return
      const { isCutOff, need } = setup.jobOf(session.worktreeId)
      if (isCutOff) monitor.apply(id, (current) => cutOffInSetup(current, need))
      else await launch(id).catch((error: unknown) => showFailedStart(id, error))
    }).catch(logFailure('Starting an agent after set-up'))

  const awaiting = (worktreeId: string) =>
    worktrees.groupOf(setup.leaderOf(worktreeId)).flatMap(({ id }) => store.inWorktree(id).filter(awaitsSetup))
  events.onLocal(
    'setup:changed',
    ({ worktreeId }) => awaiting(worktreeId).forEach(({ id }) => void followSetup(id)),
    lifetime,
  )

  /**
   * Starts the session's agent unless it is live, on its own conversation if it has one. It waits for set-up. `caller`
   * is whoever asked for just this, so a wake has none.
   */
  const start = (id: string, caller?: Caller) => inOrder(id, () => launch(id, caller))

  /**
   * Starts the session anew with a change, in place of any process, and without showing as stopped in between.
   * `prepare` runs when nothing else is starting or stopping it, and may find that there is nothing to do after all.
   */
  const restart = (id: string, prepare: (session: SessionRecord) => Promise<Change | null> | Change | null) =>
    inOrder(id, async () => {
      const change = await prepare(store.get(id))
      const session = store.get(id)
      if (!change) return session
      refuseIfCheckoutTaken(session)
      if (!isLive(session)) return launch(id, undefined, change)
      const changed = change(session)
      return spawnAsNeeded(changed, agents.named(changed.agent).agent, change)
    })

  return {
    start,
    restart,

    /** Gives a prompt to a session at rest, with or without a process, if it is still `isWanted` by then. */
    async prompt(this: void, id: string, text: string, isWanted = (_session: SessionRecord) => true): Promise<void> {
      const { agent, inner } = store.get(id)
      const adapter = agents.find(agent)
      // Gemini CLI stays at its dialog about a limit until something is picked from it.
      const isStuck = inner.run && inner.pause && adapter?.watch && (await typing.obstacle(id)) === 'menu'
      const sparesDraft = !adapter?.stashKey && !adapter?.clearDraftKeys
      if (inner.run && !isStuck) return isWanted(store.get(id)) ? typing.submit(id, text, { sparesDraft }) : undefined
      await restart(id, (session) => (isWanted(session) ? (current) => withPrompt(current, text) : null))
    },

    noteMoving,
    followSetup,
    showFailedStart,
    startsAgain: failedStarts.startsAgain,

    /** For a first launch that was cut off. Its prompt was recorded as sent, though nothing may have read it. */
    async startOnFirstPrompt(this: void, id: string): Promise<void> {
      store.update(id, ({ inner, ...rest }) => ({
        ...rest,
        inner: { ...inner, unsentPrompt: rest.prompt, conversation: { ...inner.conversation, started: false } },
      }))
      await start(id)
    },

    /** Like `start`, but a set-up that failed is tried again first. */
    async resume(id: string, caller: Caller): Promise<SessionRecord> {
      const { worktreeId, worktreePath } = store.get(id)
      refuseIfCheckoutTaken(store.get(id))
      noteMoving(id, false)
      resuming.add(id)
      try {
        // An agent may have changed the code since a person last agreed to set it up.
        if (existsSync(worktreePath))
          await setup.retry(worktreeId, caller.kind === 'agent' ? { byAgent: true } : undefined)
        return await start(id, caller)
      } finally {
        resuming.delete(id)
      }
    },

    /** Ends the process and leaves the tabs open. `mayStill` is asked last, since the session may have changed. */
    sleep: (id: string, mayStill: (session: SessionRecord) => boolean) =>
      inOrder(id, async () => {
        if (!mayStill(store.get(id))) return
        monitor.apply(id, putToSleep)
        await terminals.stop(id)
      }),

    stop: (id: string) =>
      inOrder(id, async () => {
        const before = store.update(id, (session) => (isLive(session) ? withRun(session, { stopping: true }) : session))
        const { tabs, inner, worktreeId } = before
        const shared = store.inWorktree(worktreeId).flatMap((other) => (other.id === id ? [] : other.tabs))
        const own = tabs.filter(({ terminal }) => !shared.some((tab) => tab.terminal === terminal))
        // The tabs are given up first, so that of two sessions stopped together the second closes the shared ones.
        store.update(id, (session) => ({ ...(awaitsSetup(session) ? stopped(session) : session), tabs: [] }))
        if (awaitsSetup(before) && awaiting(worktreeId).length === 0) await setup.stop(worktreeId)
        await Promise.all([terminals.stop(id), ...own.map(({ terminal }) => terminals.remove(terminal))])
        const wasOn = (session: SessionRecord) => inner.run || session.asleep || session.stopReason === 'interrupted'
        return monitor.apply(id, (session) => (wasOn(session) ? stopped(session) : session))
      }),
  }
}
