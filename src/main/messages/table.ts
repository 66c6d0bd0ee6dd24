import type { Message } from '../../shared/contract/messages'
import type { Database } from '../platform/database'
import { messageEraser } from './eraser'

/** `toId` is a session's id or `user`. */
export type MessageRow = Omit<Message, 'id'> & { toId: string | null; quiet: 0 | 1 }

export interface MessageQuery {
  topic?: string
  all: boolean
  after: number
  since?: string
  limit: number
}

const COLUMNS = 'id, "from", fromId, "to", topic, body, replyTo, state, createdAt'
/** Counting stops here, so that a long backlog costs no more than a short one. */
const MOST_COUNTED = 1000
/** A query stops after the message that takes its bodies past this length. */
const MOST_CHARACTERS = 4_000_000

export type MessageTable = ReturnType<typeof messageTable>

export function messageTable(db: Database, onErased?: (ids: number[]) => void) {
  const select = (from: string) => {
    const statement = db.prepare<unknown[], Message>(`SELECT ${COLUMNS} FROM ${from} LIMIT ?`)
    return (...values: unknown[]) => {
      const messages: Message[] = []
      let characters = 0
      for (const message of statement.iterate(...values))
        if (messages.push(message) && (characters += message.body.length) > MOST_CHARACTERS) break
      return messages
    }
  }
  const count = (from: string) => {
    const statement = db
      .prepare<unknown[], number>(`SELECT count(*) FROM (SELECT 1 FROM ${from} LIMIT ${MOST_COUNTED})`)
      .pluck()
    return (...values: unknown[]) => statement.get(...values) ?? 0
  }
  const UNREAD = "messages INDEXED BY messages_unread WHERE state != 'read' AND toId = ?"
  const QUEUED = "messages INDEXED BY messages_queued WHERE state = 'queued' AND toId = ?"
  const IN_TOPIC = 'messages INDEXED BY messages_in_topic WHERE toId IS NULL AND topic = ?'
  const ONWARDS = 'AND id > ? AND createdAt >= ? ORDER BY id'
  const [unread, inbox, inTopic] = [
    select(`${UNREAD} ${ONWARDS}`),
    select(`messages WHERE toId = ? ${ONWARDS}`),
    select(`${IN_TOPIC} ${ONWARDS}`),
  ]
  const latest = (where: string) => select(`${where} AND id <= ? ORDER BY id DESC`)
  const originals = db.prepare<[number, number], Message & Pick<MessageRow, 'toId'>>(
    `SELECT ${COLUMNS}, toId FROM messages WHERE id > ? AND (topic IS NULL OR toId IS NULL) ORDER BY id LIMIT ?`,
  )
  const byId = db.prepare<[number], Message & Pick<MessageRow, 'toId'>>(
    `SELECT ${COLUMNS}, toId FROM messages WHERE id = ?`,
  )
  const quieten = db.prepare("UPDATE messages SET quiet = 1 WHERE state = 'queued' AND NOT quiet AND toId = ?")
  const insert =
    db.prepare<MessageRow>(`INSERT INTO messages ("from", fromId, "to", toId, topic, replyTo, state, quiet, createdAt, body)
    VALUES (@from, @fromId, @to, @toId, @topic, @replyTo, @state, @quiet, @createdAt, @body)`)
  const grow = db.prepare(
    'INSERT INTO topics VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET messages = messages + 1, latest = excluded.latest',
  )
  const mark = db.prepare("UPDATE messages SET state = ? WHERE id = ? AND toId = ? AND state != 'read'")
  const advance = db.prepare(
    'INSERT INTO read_positions VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET position = max(position, excluded.position)',
  )
  const catchUp = db.prepare(
    'UPDATE read_positions SET position = max(position, coalesce((SELECT latest FROM topics WHERE name = topic), 0)) WHERE topic = ? AND reader = ?',
  )
  const subscribe = db.prepare(
    'INSERT INTO read_positions VALUES (?, ?, 0, ?) ON CONFLICT DO UPDATE SET subscribed = excluded.subscribed',
  )
  const position = db
    .prepare<string[], number>('SELECT position FROM read_positions WHERE topic = ? AND reader = ?')
    .pluck()
  const subscribers = db
    .prepare<[string], string>('SELECT reader FROM read_positions WHERE topic = ? AND subscribed')
    .pluck()
  const waking = db
    .prepare<[string], number>(
      "SELECT id FROM messages INDEXED BY messages_waking WHERE state = 'queued' AND NOT quiet AND toId = ? ORDER BY id DESC LIMIT 1",
    )
    .pluck()
  const lastBefore = db
    .prepare<[string], number | null>(
      'SELECT min(id) - 1 FROM messages INDEXED BY messages_by_time WHERE createdAt >= ?',
    )
    .pluck()
  const countAfter = count(`${IN_TOPIC} AND id > ?`)
  const positionOf = (topic: string, reader: string) => position.get(topic, reader) ?? 0

  return {
    add(row: MessageRow): number {
      const id = Number(insert.run(row).lastInsertRowid)
      if (row.toId === null) grow.run(row.topic, id)
      // The subscriber now has the message in its inbox, so it must not read it again from the topic.
      else if (row.topic && row.fromId !== row.toId) catchUp.run(row.topic, row.toId)
      return id
    },

    read(reader: string, { topic, all, after: cursor, since = '', limit }: MessageQuery): Message[] {
      // Later pages start from the cursor, which is already past the older ones.
      const after = since && cursor === 0 ? (lastBefore.get(since) ?? Infinity) : cursor
      if (!topic) return (all ? inbox : unread)(reader, after, since, limit)
      return inTopic(topic, all ? after : Math.max(after, positionOf(topic, reader)), since, limit)
    },

    markRead: db.transaction((reader: string, topic: string | undefined, ids: number[]) => {
      if (topic) advance.run(topic, reader, Math.max(...ids))
      else for (const id of ids) mark.run('read', id, reader)
    }),
    markDelivered: db.transaction((reader: string, ids: number[]) =>
      ids.forEach((id) => mark.run('delivered', id, reader)),
    ),

    queued: select(`${QUEUED} ORDER BY id`),
    /** The id of the latest queued message that is not quiet. */
    latestWaking: (reader: string) => waking.get(reader),
    /** Has what is queued for a session wait for its next turn, and no longer wake it. */
    quieten: (reader: string) => void quieten.run(reader),
    countQueued: count(QUEUED),
    countUnread: count(UNREAD),
    countUnreadIn: (topic: string, reader: string) => countAfter(topic, positionOf(topic, reader)),
    /** Each message after an id once: the copies that a topic's subscribers got are left out. */
    originalsAfter: (id: number, limit: number) => originals.all(id, limit),
    byId: (id: number) => byId.get(id),
    latestTo: latest('messages WHERE toId = ?'),
    latestFrom: latest('messages WHERE fromId = ?'),
    latestIn: latest(IN_TOPIC),
    latestToAgents: latest("messages NOT INDEXED WHERE toId != 'user'"),
    subscribersOf: (topic: string) => subscribers.all(topic),
    subscribe: (topic: string, reader: string, isOn: boolean) => subscribe.run(topic, reader, Number(isOn)),
    copySubscriptions: (from: string, to: string) =>
      db
        .prepare(
          'INSERT OR IGNORE INTO read_positions SELECT topic, ?, position, subscribed FROM read_positions WHERE reader = ?',
        )
        .run(to, from),
    topics: () =>
      db
        .prepare<[], { name: string; messages: number }>(
          'SELECT name, messages FROM topics ORDER BY latest DESC LIMIT 500',
        )
        .all(),

    ...messageEraser(db, onErased),
  }
}
