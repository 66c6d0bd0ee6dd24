import type { Duplex } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import { version } from '../../../package.json'
import { greet, type Greeting } from '../../shared/connection'
import { clientOfGreeted } from '../../shared/engine-client'
import { explain, hasCode, SennitError } from '../../shared/errors'
import type { Machine } from '../../shared/machine'
import { writeInBackground } from '../platform/disk-full'
import type { Caller } from '../platform/handlers'
import { createLifetime } from '../platform/lifetime'
import type { Platform } from '../platform/platform'
import { byteStream } from '../platform/sockets'
import type { Elsewhere } from '../sessions/elsewhere'
import { engineId } from './identity'
import { createPeer } from './peer'
import type { Replica } from './replica'
import { openTunnel, type SshTarget, type Tunnel } from './ssh'

/** A short wait notices a link that returns at once. Now and then a long one gives a slow jump host its chance. */
const CONNECT_SECONDS = { usual: 3, patient: 20 }
const PATIENT_EVERY = 10
const RETRY_MS = { atFirst: 250, later: 2000, refused: 5 * 60_000 }
const QUICK_TRIES = 600
const CLAIM_MS = 20_000

/** A machine as the hub stores it. */
export interface SavedMachine extends SshTarget {
  name: string
  /** Differs from that of every other machine of this hub. */
  number: number
  version: string | null
  lastSeenAt: string | null
}

export type LinkNeeds = Pick<Platform, 'db' | 'events' | 'paths' | 'installation' | 'environment'> & {
  elsewhere: Elsewhere
  replica: Replica
  /** Answers the calls that come over a stream. */
  serve(duplex: Duplex, caller: Caller): void
  save(machine: SavedMachine): void
}

export type Link = ReturnType<typeof createLink>

/** Keeps the hub connected to one machine. A machine that `isNew` is saved only once it has answered. */
export function createLink(needs: LinkNeeds, given: SavedMachine, { isNew }: { isNew: boolean }) {
  const { db, events, elsewhere, replica } = needs
  const { name, destination, number } = given
  const lifetime = createLifetime()
  let saved = given
  let state: Machine['state'] = 'connecting'
  let problem: string | null = null
  let tunnel: Tunnel | undefined
  let takesOver = isNew
  let attempt = new AbortController()
  /** Those who wait for the next attempt's outcome. */
  let waiting: { resolve(): void; reject(error: unknown): void }[] = []
  const peer = createPeer(name, () => problem ?? 'It is still connecting.', lifetime)
  const shown = (): Machine => ({
    name,
    destination,
    state,
    problem,
    version: saved.version,
    lastSeenAt: state === 'connected' ? null : saved.lastSeenAt,
  })

  function setState(next: Machine['state'], cause: string | null, changes: Partial<SavedMachine>): void {
    if (state === next && problem === cause) return
    ;[state, problem, saved] = [next, cause, { ...saved, ...changes }]
    if (takesOver) return
    writeInBackground(`Recording the state of ${name}`, () => {
      events.commit({ type: 'machine:changed', machine: shown() }, () => needs.save(saved))
      if (state === 'unreachable') elsewhere.setStale(name, saved.lastSeenAt)
    })
  }

  async function connect(over: Tunnel, greeting: Greeting): Promise<Duplex> {
    const socket = await over.connect()
    greet(byteStream(socket), greeting)
    return socket
  }

  /** Rejects when the connection is lost. */
  async function stayConnected(isPatient: boolean, signal: AbortSignal, answer: typeof waiting): Promise<void> {
    const connectSeconds = CONNECT_SECONDS[isPatient ? 'patient' : 'usual']
    const over = await openTunnel(needs, saved, { connectSeconds, signal })
    try {
      const hub = engineId(db)
      const client = clientOfGreeted(byteStream(await connect(over, { channel: 'rpc', hub })))
      const giveUp = lifetime.after(CLAIM_MS, over.close)
      await client.call('guest.claim', { hub, name, version, number, takesOver }).finally(() => giveUp.cancel())
      const uplink = await connect(over, { channel: 'uplink', hub })
      uplink.once('close', over.close)
      needs.serve(uplink, { kind: 'agent', session: '', via: name })
      await peer.follow(
        client,
        (news, skewMs) => replica.take(name, news, skewMs),
        () => {
          ;[tunnel, takesOver] = [over, false]
          setState('connected', null, { version, node: over.node, lastSeenAt: new Date().toISOString() })
          events.emitLocal('peer:connected', name)
          for (const each of answer.splice(0)) each.resolve()
        },
      )
    } catch (error) {
      if (!hasCode(error, 'engine-unavailable')) throw error
      const failure = over.failure()
      throw failure.code === 'forbidden' && !tunnel
        ? failure
        : new SennitError('unreachable', 'The connection was lost.')
    } finally {
      tunnel = undefined
      over.close()
    }
  }

  async function keepConnected(): Promise<void> {
    for (let failures = 0; !lifetime.signal.aborted; failures++) {
      attempt = new AbortController()
      const [signal, answer] = [AbortSignal.any([attempt.signal, lifetime.signal]), waiting]
      waiting = []
      const isPatient = answer.length > 0 || failures % PATIENT_EVERY === PATIENT_EVERY - 1
      const error = await stayConnected(isPatient, signal, answer).catch((cause: unknown) => cause)
      if (state === 'connected') failures = 0
      if (attempt.signal.aborted) waiting.push(...answer)
      else for (const each of answer) each.reject(error)
      if (signal.aborted) continue
      const heardAt = peer.latest()?.heardAt
      setState('unreachable', explain(error), heardAt ? { lastSeenAt: new Date(heardAt).toISOString() } : {})
      // A refused login that is tried over and over gets the address banned, or asks for a touch of a key each time.
      const pause = hasCode(error, 'forbidden', 'not-installed')
        ? 'refused'
        : failures < QUICK_TRIES
          ? 'atFirst'
          : 'later'
      await delay(RETRY_MS[pause], undefined, { signal }).catch(() => null)
    }
  }

  let running: Promise<void> | undefined
  if (!isNew) elsewhere.setStale(name, saved.lastSeenAt)

  return lifetime.of({
    peer,
    shown,
    number,
    start: () => void (running ??= keepConnected()),
    tunnel: () => tunnel,

    /** Drops any connection, and resolves once a new one is current. */
    reconnect: () =>
      new Promise<void>((resolve, reject) => {
        waiting.push({ resolve, reject })
        attempt.abort()
        running ??= keepConnected()
      }),

    /** A stream to that machine's engine, or null while there is no link. */
    open: async (greeting: Greeting) => (tunnel ? connect(tunnel, greeting).catch(() => null) : null),
  })
}
