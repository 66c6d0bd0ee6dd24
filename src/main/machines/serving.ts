import { availableParallelism, freemem, loadavg } from 'node:os'
import type { ValidInput } from '../../shared/contract'
import type { News, Pulse } from '../../shared/contract/peers'
import { SennitError, type ErrorCode, type ErrorDetails } from '../../shared/errors'
import type { SennitEvent } from '../../shared/events'
import { HUB } from '../../shared/machine'
import type { Session } from '../../shared/session'
import { shorten } from '../../shared/shorten'
import { writeInBackground } from '../platform/disk-full'
import type { CallContext, Caller, Handlers } from '../platform/handlers'
import type { Platform } from '../platform/platform'
import { takenOnce } from '../platform/taken-once'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import type { Worktrees } from '../worktrees/worktrees'

/** Far longer than a sender goes on repeating a call. */
const RESULT_KEPT_MS = 3_600_000
/** As much as a task's progress or a pull request's text takes of a reply. */
const MOST_OF_REPLY = 10_000

export type Run = (name: string, input: unknown, context: CallContext<unknown>) => Promise<unknown>
type Outcome = { result: unknown } | { failure: { code: ErrorCode; message: string } & ErrorDetails }

export type ServingNeeds = Pick<Platform, 'db' | 'events'> & {
  projects: Projects
  worktrees: Worktrees
  sessions: Sessions
}

export const pulseHere = (): Pulse => ({
  now: Date.now(),
  freeBytes: freemem(),
  load: loadavg()[0] ?? 0,
  cores: availableParallelism(),
})

/** Answers the engine at the other end of a link, whichever end is the hub. */
export function peerHandlers({ db, events, projects, worktrees, sessions }: ServingNeeds, run: Run) {
  const outcomes = takenOnce<Outcome | 'begun'>(db, RESULT_KEPT_MS)
  const underWay = new Map<string, Promise<Outcome | 'abandoned'>>()

  /** The hub is believed. Another machine speaks only for its own sessions, and each of those is an agent here. */
  async function callerFor({ as }: ValidInput<'peer.call'>, link: Caller): Promise<Caller> {
    if (!as) return link
    const { via } = link
    const session = as.session ? await sessions.everywhere.onceKnown(as.session) : undefined
    if (via === HUB && (as.isUser || !session)) return { kind: 'user', session: as.session, mark: as.mark, via }
    if (session && (via === HUB || session.machine === via)) return { kind: 'agent', session: session.id, via }
    throw new SennitError('forbidden', `From ${via}, only its own sessions can do this, and with an agent's rights.`, {
      hint: 'Run it on the machine that added this one.',
    })
  }

  /** A call that ended because its connection did is run afresh. If it was passed on, its key goes with it again. */
  async function attempt(
    key: string,
    work: () => Promise<unknown>,
    signal: AbortSignal,
  ): Promise<Outcome | 'abandoned'> {
    // On a full disk it still runs, since it may be the very command that makes room.
    const note = (outcome: Outcome | 'begun') => writeInBackground('Recording a call', () => outcomes.put(key, outcome))
    note('begun')
    const outcome = await work().then(
      (result) => ({ result }),
      ({ code, message, hint, windowHint, field }: SennitError) => ({
        failure: { code, message, hint, windowHint, field },
      }),
    )
    if ('failure' in outcome && outcome.failure.code === 'cancelled' && signal.aborted)
      return (outcomes.delete(key), 'abandoned')
    note(outcome)
    return outcome
  }

  async function onlyOnce(key: string, work: () => Promise<unknown>, signal: AbortSignal): Promise<unknown> {
    let outcome = (await underWay.get(key)) ?? outcomes.get(key)
    if (!outcome || outcome === 'abandoned') {
      const running = underWay.get(key) ?? attempt(key, work, signal).finally(() => underWay.delete(key))
      underWay.set(key, running)
      outcome = await running
    }
    if (typeof outcome === 'string')
      throw new SennitError('cancelled', 'The engine there ended in the middle of this.', {
        hint: 'Look whether it took effect.',
      })
    if ('result' in outcome) return outcome.result
    throw new SennitError(outcome.failure.code, outcome.failure.message, outcome.failure)
  }

  function repliesOf(some: Session[]): News['replies'] {
    return Object.fromEntries(
      some.flatMap(({ id, lastReply }) => {
        const reply = sessions.fullReplyOf(id)
        return reply && reply !== lastReply ? [[id, shorten(reply, MOST_OF_REPLY)]] : []
      }),
    )
  }

  /** The hub is told all that happens here. A machine is told only what its agents may see: the other sessions. */
  function newsFor(via: string | undefined) {
    const isTold = (event: SennitEvent) => via === HUB || ('session' in event && event.on !== via)
    return {
      whole(): News {
        const seq = events.latest()
        if (via !== HUB) {
          const others = sessions.everywhere.all().filter(({ machine }) => machine !== via)
          return { seq, whole: { sessions: others, worktrees: [], projects: [] } }
        }
        const trashed = sessions.trash.entries.all().flatMap(({ id, worktree }) => [id, worktree.id])
        const whole = { sessions: sessions.all(), worktrees: worktrees.all(), projects: projects.all(), trashed }
        return { seq, whole, replies: repliesOf(whole.sessions) }
      },
      of(batch: SennitEvent[]): News {
        const changes = batch.filter(isTold).map(({ seq: _seq, at: _at, on: _on, ...change }) => change)
        const told = via === HUB ? changes.flatMap((change) => ('session' in change ? change.session : [])) : []
        return { seq: batch.at(-1)?.seq ?? 0, changes, replies: repliesOf(told) }
      },
    }
  }

  return {
    'peer.pulse': pulseHere,

    async 'peer.follow'(_input, { caller, signal, send }) {
      const news = newsFor(caller.via)
      const first = news.whole()
      await send(first)
      for await (const batch of events.follow(first.seq, signal)) await send(news.of(batch))
      return null
    },

    async 'peer.call'(request, { signal, send, mostCharacters, caller: link }) {
      const caller = await callerFor(request, link)
      const once = request.once && `${link.via} ${request.once}`
      const work = () => run(request.name, request.input, { caller, signal, send, mostCharacters, once })
      const result = await (once ? onlyOnce(once, work, signal) : work())
      return { result, seq: events.latest() }
    },
  } satisfies Partial<Handlers>
}
