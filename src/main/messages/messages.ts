import { EventEmitter, once } from 'node:events'
import type { ValidInput } from '../../shared/contract'
import type { Message, Outlook, Receipt } from '../../shared/contract/messages'
import { HUB } from '../../shared/machine'
import { ORCHESTRATOR } from '../../shared/session'
import { erasingHeldUntil } from '../platform/clock-jump'
import { writeInBackground } from '../platform/disk-full'
import { createLifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { takenOnce } from '../platform/taken-once'
import type { Elsewhere } from '../sessions/elsewhere'
import type { Sessions } from '../sessions/sessions'
import { createDelivery, type DeliveryNeeds } from './delivery/delivery'
import { groupCommit } from './group-commit'
import { createOutbox } from './outbox'
import { messageTable, type MessageQuery, type MessageRow } from './table'

declare module '../platform/events' {
  interface LocalEvents {
    /** A message is about to wake the session `to`. `message` is the very object that its sender gave. */
    'message:queued': { to: string; message: NewMessage }
    /** The messages with these ids are gone for good. */
    'messages:erased': number[]
  }
}

const KEPT_MS = 30 * 86_400_000
const PRUNE_EVERY_MS = 86_400_000
/** A new subscriber is sent this many of the messages that it has not read. The rest stay in the topic. */
const MOST_CAUGHT_UP = 200

export interface Recipient {
  /** A session's id, or `user`. */
  id: string
  name: string
}

export const THE_USER: Recipient = { id: 'user', name: 'user' }

export type NewMessage = Pick<Message, 'from' | 'fromId' | 'body'> & { replyTo?: string | null; quiet?: boolean }

/** One copy of a message. With no recipient, it is the copy that the topic keeps. */
type Copy = { message: NewMessage; to: Recipient | null; topic: string | null }

function rowOf({ message: { from, fromId, body, replyTo = null, quiet }, to, topic }: Copy): MessageRow {
  const address = { to: to?.name ?? null, toId: to?.id ?? null, state: to && ('queued' as const), topic }
  return { from, fromId, body, replyTo, quiet: quiet ? 1 : 0, createdAt: new Date().toISOString(), ...address }
}

const idsOf = (messages: Message[]) => messages.map(({ id }) => id)

/** The messages that fit in a reply, and always the first. One that would be cut off must not be marked read. */
function fitting(messages: Message[], mostCharacters: number): Message[] {
  let left = mostCharacters
  return left === Infinity
    ? messages
    : messages.filter((message, index) => (left -= JSON.stringify(message).length) >= 0 || index === 0)
}

export type Messages = ReturnType<typeof createMessages>

type Needs = DeliveryNeeds &
  Pick<Platform, 'peers'> & { elsewhere: Elsewhere; sessions: Pick<Sessions, 'everywhere' | 'showOnCard'> }

export function createMessages(needs: Needs) {
  const { db, events, peers, elsewhere, sessions } = needs
  const { everywhere } = sessions
  const lifetime = createLifetime()
  const table = messageTable(db, (ids) => events.emitLocal('messages:erased', ids))
  const taken = takenOnce<true>(db, KEPT_MS)
  const outbox = createOutbox(needs, (id, { to }) => to && markHandedOver(to.id, id), lifetime)
  const inGroup = groupCommit(db)
  const arrivals = new EventEmitter().setMaxListeners(0)
  /** Readers whose card may show an old count of queued messages. */
  const touched = new Set<string>()

  function recordChanges(): void {
    events.commit({ type: 'messages:changed' }, () => {
      for (const id of touched)
        if (sessions.byId(id)) sessions.showOnCard(id, { queuedMessages: table.countQueued(id) })
    })
    touched.clear()
  }
  const announce = lifetime.throttled(() => writeInBackground('Announcing messages', recordChanges))

  function changed(reader: string | null): void {
    if (reader) touched.add(reader)
    // Announcing waits for the disk, so readers who are waiting for the message get it first.
    setImmediate(announce)
  }

  /** The user reads on the hub, so there is nothing more to read here. */
  function markHandedOver(reader: string, id: number): void {
    if (reader === THE_USER.id) table.markRead(reader, undefined, [id])
    else table.markDelivered(reader, [id])
    changed(null)
  }

  /** The machine through which a copy has to go, if any. Topics and the user's inbox are on the hub. */
  function machineFor({ to }: Copy): string | undefined {
    if (to && to.id !== THE_USER.id) return elsewhere.tellerOf(to.id)
    return peers.linked.has(HUB) ? HUB : undefined
  }

  function store(given: Copy) {
    // It may have been waiting on a machine that was away while its reader moved.
    const copy = { ...given, to: given.to && elsewhere.latestOf(given.to) }
    const [id, machine] = [table.add(rowOf(copy)), machineFor(copy)]
    const { message, to, topic } = copy
    const { from, fromId, body, replyTo = null, quiet = false } = message
    if (machine)
      outbox.add(machine, id, {
        to: to && { id: to.id, name: to.name },
        topic,
        message: { from, fromId, body, replyTo, quiet },
      })
    return { ...copy, id, machine }
  }

  async function startDelivery(id: number, { message, to, topic }: Copy): Promise<[Outlook, string]> {
    if (!to) return ['now', `Published to ${topic}.`]
    if (to.id === THE_USER.id) return ['now', `The message is in the inbox of ${to.name}.`]
    if (!message.quiet) events.emitLocal('message:queued', { to: to.id, message })
    return deliver(to.id, to.name, { id, isQuiet: message.quiet === true })
  }

  /** Resolves once the copies are on disk and their recipients are being woken. */
  async function post(copies: () => Copy[]): Promise<Receipt[]> {
    const posted = await inGroup(() => copies().map(store))
    return Promise.all(
      posted.map(async ({ id, machine, ...copy }): Promise<Receipt> => {
        const { to, topic } = copy
        arrivals.emit(to ? `inbox ${to.id}` : `topic ${topic}`)
        changed(to?.id ?? null)
        const [outlook, note] = await (machine ? outbox.send(machine, id) : startDelivery(id, copy))
        return { id, to: to?.name ?? null, topic, state: to && 'queued', outlook, note }
      }),
    )
  }

  /** While there is no orchestrator, the user gets its messages. */
  function recipient(reference: string): Recipient {
    const lower = reference.toLowerCase()
    const isUser = lower === 'user' || (lower === ORCHESTRATOR && !everywhere.find(reference))
    return isUser ? THE_USER : everywhere.get(reference)
  }

  const subscribersOf = (topic: string): Recipient[] =>
    table.subscribersOf(topic).flatMap((id) => (id === THE_USER.id ? THE_USER : (everywhere.byId(id) ?? [])))

  function copiesOf(message: NewMessage, recipients: Recipient[], topic: string | null): Copy[] {
    const readers = topic ? [null, ...subscribersOf(topic).filter(({ id }) => id !== message.fromId)] : []
    return [...readers.map((to) => ({ message, to, topic })), ...recipients.map((to) => ({ message, to, topic: null }))]
  }

  /** Also publishes the message if there is a `topic`. What `alongside` writes is in the same transaction. */
  function send(message: NewMessage, recipients: Recipient[], also: { topic?: string; alongside?: () => void } = {}) {
    const { topic = null, alongside } = also
    return post(() => (alongside?.(), copiesOf(message, recipients, topic)))
  }

  /** Sends a notice from the engine itself to a session or to `user`. */
  function notify(to: string, body: string, { quiet = false } = {}): void {
    const recipients = [recipient(to)]
    writeInBackground('Sending a notice', () => send({ from: 'sennit', fromId: null, body, quiet }, recipients))
  }

  function markRead(reader: string, topic: string | undefined, ids: number[]): void {
    table.markRead(reader, topic, ids)
    changed(reader)
  }

  function prune(): void {
    if (erasingHeldUntil(db) > Date.now()) return
    table.prune(new Date(Date.now() - KEPT_MS).toISOString()).catch(logFailure('Pruning messages'))
  }

  const deliver = createDelivery({ ...needs, lifetime, table, changed, tellUser: (text) => notify('user', text) })
  // By then the features that keep copies are listening.
  lifetime.after(0, prune)
  lifetime.every(PRUNE_EVERY_MS, prune)
  for (const { id, queuedMessages } of sessions.all()) if (queuedMessages !== table.countQueued(id)) changed(id)
  events.consume('messages', ['trash:erased'], ({ sessionId }) => sessionId && table.forget(sessionId), lifetime)
  // An original that is restored from the trash gets its own messages again.
  events
    .including(() => true)
    .on((event) => event.type === 'session:created' && elsewhere.noteMoved(event.session.id, null), lifetime)
  events.onLocal('notice:user', (text) => notify('user', text), lifetime)

  return lifetime.of({
    table,
    recipient,
    subscribersOf,
    send,
    notify,
    markRead,
    changed,

    /** Takes a message from another machine, once. */
    async take({ key, to, topic, message }: ValidInput<'peer.deliver'>): Promise<Pick<Receipt, 'outlook' | 'note'>> {
      const copies = () => (to ? [{ message, to, topic }] : copiesOf(message, [], topic))
      const [receipt] = await post(() => (taken.get(key) ? [] : (taken.put(key, true), copies())))
      return { outlook: receipt?.outlook ?? 'now', note: receipt?.note ?? 'The message has arrived.' }
    },

    /** Gives what a session has not taken in, and its subscriptions, to its copy on another machine. */
    async handOver(original: string, copy: Recipient): Promise<void> {
      elsewhere.noteMoved(original, copy)
      if (!peers.linked.has(HUB)) table.copySubscriptions(original, copy.id)
      while (sessions.byId(original) && table.countQueued(original) > 0) {
        await post(() => {
          const queued = table.queued(original, MOST_CAUGHT_UP)
          table.markRead(original, undefined, idsOf(queued))
          return queued.map((message) => ({ message, to: copy, topic: message.topic }))
        })
      }
    },

    subscribe: (to: Recipient, topic: string) =>
      post(() => {
        if (table.subscribersOf(topic).includes(to.id)) return []
        table.subscribe(topic, to.id, true)
        const missed = table.read(to.id, { topic, all: false, after: 0, limit: MOST_CAUGHT_UP })
        if (missed.length > 0) table.markRead(to.id, topic, idsOf(missed))
        return missed.filter(({ fromId }) => fromId !== to.id).map((message) => ({ message, to, topic }))
      }),

    /** Reading and marking are one step, so if several calls wait for the same reader, only one gets each message. */
    async read(
      reader: string,
      query: MessageQuery & { ack: boolean; wait: boolean; mostCharacters?: number },
      signal: AbortSignal,
    ): Promise<Message[]> {
      for (;;) {
        signal.throwIfAborted()
        const messages = fitting(table.read(reader, query), query.mostCharacters ?? Infinity)
        if (query.ack && messages.length > 0) markRead(reader, query.topic, idsOf(messages))
        if (messages.length > 0 || !query.wait) return messages
        await once(arrivals, query.topic ? `topic ${query.topic}` : `inbox ${reader}`, { signal })
      }
    },
  })
}
