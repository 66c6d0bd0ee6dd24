import { EventEmitter, once } from 'node:events'
import { SennitError } from '../../shared/errors'
import type { Change, SennitEvent } from '../../shared/events'
import type { Database } from './database'
import { writeInBackground, retryWhileDiskFull } from './disk-full'
import type { Lifetime } from './lifetime'
import { logFailure } from './log'
import { rememberedByKey } from './remembered'

/** Hours of a busy fleet, in some tens of megabytes. A client further behind reloads. */
const KEPT_EVENTS = 20_000
const PRUNE_EVERY = 1000
const BATCH = 500

/**
 * What each kind of local event carries. These are too frequent or too private to store and send to clients. A feature
 * adds its own kinds with `declare module`.
 */
export interface LocalEvents {}

export interface Events {
  /** Runs `write` and records its event in one transaction. Listeners hear of it once that has committed. */
  commit(change: Change & { on?: string }, write?: () => void): void
  latest(): number
  /** Undefined for an event that is not on record. */
  timeOf(seq: number): string | undefined
  /** Records a `database:replaced` event, and leaves the numbers between the latest and `seq` unused for good. */
  skipPast(seq: number): void
  /** What listeners have been told since the engine started, or since an earlier number, for one that joins late. */
  sinceStart(from?: number): SennitEvent[]
  /**
   * Yields batches from after `since` until the signal fires. A slow reader holds nothing in memory. `sinceAt` is the
   * time that the reader saw on that event.
   */
  follow(since: number, signal: AbortSignal, sinceAt?: string): AsyncGenerator<SennitEvent[]>
  /** Hears of each event from now on. One that was committed just before a crash may never be heard of. */
  on(listener: (event: SennitEvent) => void, lifetime: Lifetime): void
  /**
   * For a listener that must miss no event of these types. Its position is saved under `name` once it has finished with
   * one, and it starts with those after that position. So it may get an event twice, or long after it happened.
   */
  consume<Type extends Change['type']>(
    name: string,
    types: Type[],
    listener: (event: SennitEvent & { type: Type }) => unknown,
    lifetime: Lifetime,
  ): void
  /** Listeners hear only of this machine's events. In the view that this returns, they also hear of these others. */
  including(isWanted: (event: SennitEvent) => boolean): Events
  /** Tells the engine's own listeners at once, and stores nothing. */
  emitLocal<Type extends keyof LocalEvents>(type: Type, detail: LocalEvents[Type]): void
  onLocal<Type extends keyof LocalEvents>(
    type: Type,
    listener: (detail: LocalEvents[Type]) => unknown,
    lifetime: Lifetime,
  ): void
  /** Resolves to what `check` returns once that is not undefined, asking again after each commit. */
  until<T>(check: () => T | undefined, signal?: AbortSignal): Promise<T>
}

export function createEvents(db: Database): Events {
  const insert = db.prepare('INSERT INTO events (seq, data) VALUES (?, ?)')
  const prune = db.prepare('DELETE FROM events WHERE seq <= ?')
  const last = db.prepare<[], number | null>('SELECT max(seq) FROM events').pluck()
  const select = db.prepare<[number, number], { seq: number; data: string }>(
    'SELECT seq, data FROM events WHERE seq > ? ORDER BY seq LIMIT ?',
  )
  const selectOfTypes = db.prepare<[number, number, string], { seq: number; data: string }>(
    "SELECT seq, data FROM events WHERE seq > ? AND seq <= ? AND data ->> 'type' IN (SELECT value FROM json_each(?)) ORDER BY seq",
  )
  const positions = rememberedByKey<number>(db, 'event-position')
  const latest = () => last.get() ?? 0
  const after = (since: number, limit: number) =>
    select.all(since, limit).map(({ seq, data }): SennitEvent => ({ seq, ...JSON.parse(data) }))
  const timeOf = (seq: number) => after(seq - 1, 1).find((event) => event.seq === seq)?.at

  /** Whether a reader who has seen up to `cursor` can go on with `next`, the event after it in the table. */
  function leadsOn(cursor: number, next: SennitEvent | undefined): boolean {
    if (!next) return cursor <= latest()
    if (next.type === 'database:replaced') return cursor === 0 || timeOf(cursor) !== undefined
    return next.seq === cursor + 1
  }

  const notOnRecord = (cursor: number) =>
    new SennitError('not-found', `The events after number ${cursor} are not on record.`, {
      hint: `The latest is ${latest()}. The last ${KEPT_EVENTS.toLocaleString('en')} are kept, and none from a database that has been replaced.`,
    })

  const emitter = new EventEmitter().setMaxListeners(0)
  const first = latest()
  let published = first
  // Reading back from the table means that an event whose outer transaction rolled back is never heard of.
  function publish() {
    if (!db.open) return
    const events = after(published, -1)
    published = events.at(-1)?.seq ?? published
    for (const event of events) for (const name of ['event', event.type]) emitter.emit(name, event)
    if (events.length > 0) emitter.emit('committed')
  }

  function listen<Detail>(name: string, listener: (detail: Detail) => unknown, lifetime: Lifetime): void {
    // One that fails, as when it cannot write, must not keep the event from the others.
    const guarded = (detail: Detail) => void (async () => listener(detail))().catch(logFailure(`Following ${name}`))
    emitter.on(name, guarded)
    lifetime.defer(() => emitter.off(name, guarded))
  }

  /** Without a number, the event gets the next one. */
  function append(change: Change, seq: number | null = null): number {
    const { lastInsertRowid } = insert.run(seq, JSON.stringify({ at: new Date().toISOString(), ...change }))
    queueMicrotask(publish)
    return Number(lastInsertRowid)
  }

  const view = (isHeard: (event: SennitEvent) => boolean): Events => ({
    including: (isWanted) => view((event) => isHeard(event) || isWanted(event)),
    latest,
    timeOf,
    skipPast: (seq) => void append({ type: 'database:replaced' }, seq + 1),
    sinceStart: (from = first) => after(from, -1).filter((event) => event.seq <= published && isHeard(event)),
    commit: db.transaction((change: Change, write?: () => void) => {
      write?.()
      const seq = append(change)
      if (seq % PRUNE_EVERY === 0) prune.run(seq - KEPT_EVENTS)
    }),
    async *follow(since, signal, sinceAt) {
      if (sinceAt && (timeOf(since) ?? sinceAt) !== sinceAt) throw notOnRecord(since)
      for (let cursor = since; ;) {
        signal.throwIfAborted()
        const events = after(cursor, BATCH)
        if (!leadsOn(cursor, events[0])) throw notOnRecord(cursor)
        cursor = events.at(-1)?.seq ?? cursor
        if (events.length > 0) yield events
        else await once(emitter, 'committed', { signal })
      }
    },
    on: (listener, lifetime) => listen('event', (event: SennitEvent) => isHeard(event) && listener(event), lifetime),
    consume(name, types, listener, lifetime) {
      let finished: Promise<unknown> = Promise.resolve()
      function saveAfter(work: unknown, seq: number): void {
        const save = () => lifetime.signal.aborted || positions.set(name, seq)
        finished = Promise.all([finished, work]).then(() => writeInBackground(`Saving the position of ${name}`, save))
      }
      const take = (event: Parameters<typeof listener>[0]) =>
        isHeard(event) && saveAfter(retryWhileDiskFull(() => listener(event)).catch(logFailure(name)), event.seq)

      const position = positions.get(name) ?? 0
      for (const { seq, data } of selectOfTypes.all(position, published, JSON.stringify(types)))
        take({ seq, ...JSON.parse(data) })
      // Otherwise each start would search the same events again.
      if (published - position > BATCH) saveAfter(null, published)
      for (const type of types) listen(type, take, lifetime)
    },
    emitLocal: (type, detail) => void emitter.emit(`local ${String(type)}`, detail),
    onLocal: (type, listener, lifetime) => listen(`local ${String(type)}`, listener, lifetime),
    async until(check, signal) {
      for (;;) {
        const result = check()
        if (result !== undefined) return result
        await once(emitter, 'committed', { signal })
      }
    },
  })
  return view(({ on }) => !on)
}
