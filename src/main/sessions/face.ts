import type { Attention, Session } from '../../shared/session'
import type { Caller } from '../platform/handlers'
import { newId } from '../platform/ids'
import type { SessionCreator } from './create/create'
import type { Launcher } from './launch/launcher'
import {
  nextPullRequestNeed,
  publicPart,
  type PullRequestNeed,
  type SessionProcess,
  type SessionRecord,
} from './record'
import { isLive } from './status/changes'
import type { Monitor } from './status/monitor'
import { pauseEndedBy } from './status/of-failures'
import { awaitsSetup, interrupted } from './status/of-process'
import type { agentSwitcher } from './switch-agent'
import type { Typing } from './terminal/typing'
import type { Uses } from './uses'

/** What other features may know about the process that a session is running. */
export type ProcessFacts = Pick<SessionProcess, 'id' | 'reports' | 'reportSeq' | 'ready' | 'inputPending' | 'stopping'>

/** The fields of a card that other features keep up to date. */
type CardFields = Partial<Pick<Session, 'landing' | 'check' | 'behind' | 'queuedMessages' | 'task'>>

interface Needs extends Uses<'store' | 'briefing' | 'elsewhere' | 'everywhere'> {
  monitor: Monitor
  typing: Typing
  launcher: Launcher
  creator: SessionCreator
  switchAgent: ReturnType<typeof agentSwitcher>
}

const shown = (record: SessionRecord | undefined) => record && publicPart(record)

/** All that other features can read of sessions and do to them. No stored record leaves through it. */
export function faceOf(needs: Needs) {
  const { store, elsewhere, everywhere, briefing, monitor, typing, launcher, creator, switchAgent } = needs
  const innerOf = (id: string) => store.byId(id)?.inner

  return {
    all: () => store.all().map(publicPart),
    byId: (id: string) => shown(store.byId(id)),
    /** By name or id. */
    find: (reference: string) => shown(store.find(reference)),
    /** Like `find`, but it throws if there is no such session. */
    get: (reference: string) => publicPart(store.get(reference)),
    withToken: (token: string) => shown(store.withToken(token)),
    inWorktree: (worktreeId: string) => store.inWorktree(worktreeId).map(publicPart),
    descendantsOf: (id: string) => store.descendantsOf(id).map(publicPart),
    ancestorsOf: everywhere.ancestorsOf,

    /** It does nothing to a session that has been deleted. */
    showOnCard(id: string, fields: CardFields): void {
      if (store.byId(id)) store.update(id, (session) => ({ ...session, ...fields }))
      else if (elsewhere.byId(id)) elsewhere.setCard(id, (card) => ({ ...card, ...fields }))
    },

    /** What its pull request needs from a person, or null. An id that the user has dismissed stays dismissed. */
    showPullRequestNeed(id: string, need: Attention | null): void {
      const withNeed = <T extends { pullRequestNeed?: PullRequestNeed }>({ pullRequestNeed: before, ...rest }: T) => ({
        ...rest,
        ...nextPullRequestNeed(before, need),
      })
      if (store.byId(id)) store.update(id, (session) => ({ ...session, inner: withNeed(session.inner) }))
      else if (elsewhere.byId(id)) elsewhere.setCard(id, withNeed)
    },

    processOf: (id: string): ProcessFacts | null => innerOf(id)?.run ?? null,
    transcriptOf: (id: string) => innerOf(id)?.conversation.transcript ?? null,
    /** The id by which its agent knows its conversation. */
    conversationIdOf: (id: string) => innerOf(id)?.conversation.id,
    /** The transcripts of the conversation that its own began as a copy of, oldest first. */
    sourceTranscriptsOf(id: string): { path: string; isCarried: boolean }[] {
      const { earlier, transcript } = innerOf(id)?.forkedConversation ?? {}
      return transcript ? [...(earlier ?? []), transcript].map((path) => ({ path, isCarried: Boolean(earlier) })) : []
    },
    /** The whole of the reply that `lastReply` shortens. */
    fullReplyOf: (id: string) => innerOf(id)?.fullReply ?? elsewhere.fullReplyOf(id),
    /** More of the first prompt than `prompt` has. */
    longPromptOf: (id: string) => innerOf(id)?.longPrompt ?? store.byId(id)?.prompt ?? null,
    briefingOf: briefing,

    awaitsSetup(id: string): boolean {
      const session = store.byId(id)
      return session !== undefined && awaitsSetup(session)
    },

    /** Whether that process has reported work since its report number `reportSeq`, even if it has ended since. */
    hasWorkedSince(id: string, processId: string, reportSeq: number): boolean {
      const last = innerOf(id)?.lastWorkReport
      return last?.run === processId && last.seq > reportSeq
    },

    /** Resolves once `test` passes or the time is up. It is tried again whenever the session's status is worked out. */
    settles: (id: string, test: () => boolean, timeoutMs: number) =>
      monitor.settles(id, test, timeoutMs).then(publicPart),

    hasDraft: typing.hasDraft,
    obstacleToTyping: typing.obstacle,
    lastInputAt: (id: string) => monitor.terminalOf(id)?.lastInputAt ?? 0,
    /** Shows the session as running already, for a text that is about to be typed. */
    expectInput: (id: string) => void monitor.signal(id, { type: 'typed' }),
    /** Types a text at the session's prompt and presses Enter. It throws if a person's draft is in the way. */
    submit: (id: string, text: string, beforeEnter: (process: ProcessFacts) => unknown) =>
      typing.submit(id, text, { sparesDraft: true, beforeEnter: ({ inner }) => beforeEnter(inner.run) }),

    create: (...given: Parameters<SessionCreator['create']>) => creator.create(...given).then(publicPart),
    createTogether: async (...given: Parameters<SessionCreator['createTogether']>) =>
      (await creator.createTogether(...given)).map(publicPart),
    createElsewhere: creator.createElsewhere,
    launchTogether: creator.launchTogether,
    start: (id: string) => launcher.start(id).then(publicPart),
    resume: (id: string, caller: Caller) => launcher.resume(id, caller).then(publicPart),
    stop: (id: string) => launcher.stop(id).then(publicPart),
    startOnFirstPrompt: launcher.startOnFirstPrompt,
    showFailedStart: launcher.showFailedStart,
    switchAgent: (...given: Parameters<typeof switchAgent>) => switchAgent(...given).then(publicPart),

    /** Differs for each pause, also while the session is at something else such as a slash command. */
    pauseIdOf: (id: string) => innerOf(id)?.pause?.until.concat(` ${innerOf(id)?.pauses}`),

    /** Gives a paused session the prompt that continues it, unless its pause has ended or changed by then. */
    continuePaused: ({ id, pausedUntil }: Session, text: string) =>
      launcher.prompt(id, text, (session) => publicPart(session).pausedUntil === pausedUntil),

    /** Keeps a session from continuing by itself, and puts `text` on its card as an error. */
    async cancelPause(id: string, text: string): Promise<void> {
      if (!innerOf(id)?.pause) return
      monitor.apply(id, (session) => pauseEndedBy(session, text, newId()))
      await typing.closeLimitMenu(id)
    },

    countLive: () => store.all().filter(isLive).length,
    /** Brings every session in line with the PTY host, after that has been replaced. */
    catchUp: monitor.catchUp,
    /** Records that every process is cut off, for when the PTY host is about to end. */
    markAllInterrupted(this: void): void {
      for (const { id } of store.all().filter(isLive)) monitor.apply(id, interrupted)
    },
  }
}
