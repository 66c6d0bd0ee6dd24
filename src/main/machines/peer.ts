import { EventEmitter, once } from 'node:events'
import { onlyLooks, type OperationName, type Output } from '../../shared/contract'
import type { News, Pulse } from '../../shared/contract/peers'
import type { EngineClient } from '../../shared/engine-client'
import { hasCode, SennitError } from '../../shared/errors'
import { newToken } from '../platform/ids'
import type { Lifetime } from '../platform/lifetime'
import type { Peer } from '../platform/peers'

const PULSE_MS = 1000
/** After so many pulses without an answer, nothing local waits for the machine any more. */
const SILENT_PULSES = 3
/** A connection can look open for minutes after it has died, as when a laptop wakes, so it is given up after so many. */
const LOST_PULSES = 8
/** A call waits this long for a link that has just gone down, which covers a restart of either engine. */
const GRACE_MS = 3000
const JUST_DOWN_MS = 10_000
/** A command that the link has cut off is sent again if that returns within this time. */
const PATIENCE_MS = 45_000

/** Doing one of these twice does no harm, or it carries a key of its own. */
const NEEDS_NO_KEY = /^(peer\.|guest\.(write|read|tips|snapshot|report|agent|update)$)/
const isCommand = (name: OperationName) => !onlyLooks(name) && !NEEDS_NO_KEY.test(name)

interface Connection {
  client: EngineClient
  isLost: boolean
  /** The number of the other engine's last event that has been taken in. */
  seq: number
  unanswered: number
}

/** The engine at the other end of a link, whichever end is the hub. `whyDown` words the cause for an error. */
export function createPeer(machine: string, whyDown: () => string, lifetime: Lifetime) {
  const changes = new EventEmitter().setMaxListeners(0)
  let current: Connection | undefined
  let downSince = Date.now()
  let latest: { pulse: Pulse; heardAt: number } | undefined

  const unreachable = (hint = 'Its agents carry on, and Sennit keeps trying.') =>
    new SennitError('unreachable', `${machine} cannot be reached. ${whyDown()}`.trim(), { hint })

  async function until<T>(check: () => T | undefined | false, signal?: AbortSignal): Promise<T> {
    for (;;) {
      const found = check()
      if (found) return found
      await once(changes, 'change', { signal })
    }
  }

  /** Undefined if the time is up first. */
  async function connection(waitMs: number | null, signal?: AbortSignal): Promise<Connection | undefined> {
    if (current) return current
    const time = new AbortController()
    const timer = waitMs === null ? undefined : lifetime.after(waitMs, () => time.abort())
    try {
      return await until(() => current, AbortSignal.any([time.signal, ...(signal ? [signal] : [])]))
    } catch {
      signal?.throwIfAborted()
      return undefined
    } finally {
      timer?.cancel()
    }
  }

  const call: Peer['call'] = async (name, input, { caller, outlastsLink, onItem, once: key, ...options } = {}) => {
    const as = caller && { session: caller.session, isUser: caller.kind === 'user', mark: caller.mark }
    const request = { name, input, as, once: isCommand(name) ? (key ?? newToken()) : undefined }
    const takeItem = (item: unknown) => onItem && Reflect.apply(onItem, undefined, [item])
    for (let wasSent = false; ; wasSent = true) {
      const grace = Date.now() - downSince < JUST_DOWN_MS ? GRACE_MS : 0
      const over = await connection(outlastsLink ? null : wasSent ? PATIENCE_MS : grace, options.signal)
      if (!over)
        throw wasSent
          ? unreachable('The command was on its way. Look whether it took effect once the link is back.')
          : unreachable()
      try {
        const { result, seq } = await over.client.call('peer.call', request, { ...options, onItem: takeItem })
        // The caller may look at once for what it has changed.
        await until(() => over.seq >= seq || over.isLost)
        // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the other engine ran this very operation
        return result as Output<typeof name>
      } catch (error) {
        if (!over.isLost || !hasCode(error, 'engine-unavailable')) throw error
        if (!request.once && !outlastsLink) throw unreachable()
      }
    }
  }

  async function takePulse(over: Connection): Promise<Pulse> {
    const pulse = await over.client.call('peer.pulse', {})
    over.unanswered = 0
    latest = { pulse, heardAt: Date.now() }
    return pulse
  }

  return {
    call,
    isConnected: () => current !== undefined,
    /** What it last said of itself, and when. */
    latest: () => latest,

    async whileAnswering<T>(work: () => Promise<T>): Promise<T> {
      const isSilent = () => !current || current.unanswered > SILENT_PULSES
      if (isSilent()) throw unreachable()
      const done = new AbortController()
      const silence = until(isSilent, done.signal).then(() => Promise.reject(unreachable()))
      return Promise.race([work(), silence]).finally(() => done.abort())
    },

    /**
     * Follows the other engine over one connection, and rejects when that is lost. `take` is also told by how many
     * milliseconds the other clock is ahead. Calls can be made once it has taken the first news.
     */
    async follow(
      client: EngineClient,
      take: (news: News, skewMs: number) => Promise<void>,
      onCurrent: () => void,
    ): Promise<never> {
      const over: Connection = { client, isLost: false, seq: -1, unanswered: 0 }
      let cause: unknown
      function end(error?: unknown): void {
        cause ??= error
        over.isLost = true
        if (current === over) [current, downSince] = [undefined, Date.now()]
        client.close()
        changes.emit('change')
      }
      client.onClose(end)
      let lastTick = Date.now()
      const timer = lifetime.every(PULSE_MS, () => {
        const hasSlept = Date.now() - lastTick > 4 * LOST_PULSES * PULSE_MS
        lastTick = Date.now()
        if (hasSlept || ++over.unanswered > LOST_PULSES)
          return end(new SennitError('unreachable', 'It has stopped answering.'))
        if (over.unanswered > SILENT_PULSES) changes.emit('change')
        takePulse(over).catch(() => null)
      })
      let taken = Promise.resolve()
      try {
        const sentAt = Date.now()
        const skewMs = (await takePulse(over)).now - (sentAt + Date.now()) / 2
        async function takeNews(news: News): Promise<void> {
          if (over.isLost) return
          await take(news, skewMs)
          over.seq = news.seq
          if (news.whole && !over.isLost) {
            current = over
            onCurrent()
          }
          changes.emit('change')
        }
        await client.call(
          'peer.follow',
          {},
          { onItem: (news) => (taken = taken.then(() => takeNews(news)).catch(end)) },
        )
      } catch (error) {
        cause ??= error
      }
      timer.cancel()
      end()
      await taken
      throw cause
    },
  } satisfies Peer & Record<string, unknown>
}
