import type { ValidInput } from '../../shared/contract'
import type { Message } from '../../shared/contract/messages'
import { SennitError } from '../../shared/errors'
import { HUB } from '../../shared/machine'
import type { Caller, Handlers } from '../platform/handlers'
import type { Sessions } from '../sessions/sessions'
import { THE_USER, type Messages, type Recipient } from './messages'

export function messagesHandlers(needs: { messages: Messages; sessions: Pick<Sessions, 'everywhere' | 'trash'> }) {
  const { messages } = needs
  const sessions = needs.sessions.everywhere
  const { table } = messages
  const readerOf = ({ session }: Caller) => session ?? THE_USER.id

  function recipientsOf({ to, parent }: ValidInput<'message.send'>, caller: Caller): Recipient[] {
    if (to) return [messages.recipient(to)]
    if (!caller.session)
      throw new SennitError('invalid-input', 'Only a session has a parent or children.', {
        hint: 'Name the recipient.',
      })
    // A session that a person started reports to that person.
    if (parent) return [sessions.byId(sessions.get(caller.session).parent ?? '') ?? THE_USER]
    const descendants = sessions.descendantsOf(caller.session)
    if (descendants.length > 0) return descendants
    throw new SennitError('not-found', 'This session has no children.', { hint: 'See `sennit list --tree`.' })
  }

  function latest({
    inbox,
    topic,
    session,
    upTo = Number.MAX_SAFE_INTEGER,
    limit,
  }: ValidInput<'message.list'>): Message[] {
    if (session) {
      const { id } = sessions.get(session)
      // The copies of a published message that went to its subscribers are left out.
      return [
        ...table.latestTo(id, upTo, limit),
        ...table.latestFrom(id, upTo, limit).filter((each) => !each.to || !each.topic),
      ]
    }
    if (topic) return table.latestIn(topic, upTo, limit)
    return inbox ? table.latestTo(THE_USER.id, upTo, limit) : table.latestToAgents(upTo, limit)
  }

  return {
    async 'message.send'(input, { caller, callerName }) {
      const { to, parent, children, topic, ...content } = input
      if ([to, parent, children, topic].filter(Boolean).length !== 1) {
        throw new SennitError(
          'invalid-input',
          'A message goes to one of: a session, the parent, the children or a topic.',
        )
      }
      const message = { ...content, from: callerName, fromId: caller.session }
      if (topic) return (await messages.send(message, [], { topic })).slice(0, 1)
      return messages.send(message, recipientsOf(input, caller))
    },
    'peer.deliver'({ message, ...address }, { caller: { via } }) {
      // A machine speaks only for its own sessions. It cannot pass for the user, or for this engine.
      const sender = sessions.byId(message.fromId ?? '')
      const signed =
        sender?.machine === via ? { from: sender?.name ?? '' } : { from: `${message.from}@${via}`, fromId: null }
      return messages.take({ ...address, message: via === HUB ? message : { ...message, ...signed } })
    },
    async 'guest.succeed'({ original, copy }) {
      const successor = await sessions.onceKnown(copy)
      needs.sessions.trash.entries.lineage.handOver(original, copy)
      await messages.handOver(original, successor)
      return null
    },
    'message.read': (query, { caller, signal, mostCharacters }) =>
      messages.read(readerOf(caller), { ...query, mostCharacters }, signal),
    'message.ack': ({ topic, ids }, { caller }) => (messages.markRead(readerOf(caller), topic, ids), null),
    'message.unread': (_, { caller }) => table.countUnread(readerOf(caller)),

    async 'message.subscribe'({ topic, off }, { caller }) {
      if (off) table.subscribe(topic, readerOf(caller), false)
      else await messages.subscribe(messages.recipient(readerOf(caller)), topic)
      messages.changed(null)
      return null
    },

    'message.list': (query) =>
      [...new Map(latest(query).map((message) => [message.id, message])).values()]
        .toSorted((a, b) => a.id - b.id)
        .slice(-query.limit),

    'topic.list': (_, { caller }) =>
      table.topics().map((topic) => ({
        ...topic,
        unread: table.countUnreadIn(topic.name, readerOf(caller)),
        subscribers: messages.subscribersOf(topic.name).map(({ name }) => name),
      })),

    async 'topic.clear'({ topic }) {
      const erased = await table.clearTopic(topic)
      messages.changed(null)
      return { erased }
    },
  } satisfies Partial<Handlers>
}
