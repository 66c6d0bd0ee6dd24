import { z } from 'zod'
import { nothing, serial, sessionRef, text, word } from './fields'
import { operation, shape } from './operation'

export interface Message {
  id: number
  /** A session's name, `user`, or `sennit` for the engine's own notices. */
  from: string
  /** Null unless a session sent it. */
  fromId: string | null
  /** Null for a topic's own copy. Each subscriber gets one addressed to it. */
  to: string | null
  topic: string | null
  body: string
  replyTo: string | null
  /** Null for a topic's own copy. `delivered` means that the agent took it in. */
  state: 'queued' | 'delivered' | 'read' | null
  createdAt: string
}

/** When a recipient gets a message. `never` means that it gets it only by reading its inbox itself. */
export type Outlook =
  | 'now'
  | 'after-turn'
  | 'after-answer'
  | 'after-draft'
  | 'after-menu'
  | 'after-earlier'
  | 'after-host'
  | 'after-link'
  | 'after-limit'
  | 'after-pause'
  | 'next-turn'
  | 'on-start'
  | 'on-resume'
  | 'never'

/** What the sender of a message is told. */
export interface Receipt extends Pick<Message, 'id' | 'to' | 'topic' | 'state'> {
  outlook: Outlook
  /** The outlook, in a sentence that names the recipient. */
  note: string
}

export interface Topic {
  name: string
  messages: number
  /** For the caller. */
  unread: number
  subscribers: string[]
}

/** A few a second at most, however many messages there are, so that they cannot crowd out other events. */
export type MessageChange = { type: 'messages:changed' }

const topic = word.regex(/^[^\p{Cc}\s]+$/u, 'A topic is one word.')

export const messageOperations = {
  'message.send': operation({
    description: 'Send a message to a session, "user", your parent or all your descendants, or publish it to a topic.',
    subject: 'engine',
    need: 'write',
    tool: 'send_message',
    input: z.strictObject({
      body: text(1_000_000).min(1),
      to: sessionRef.optional(),
      parent: z.boolean().optional(),
      children: z.boolean().optional(),
      topic: topic.optional(),
      replyTo: topic.optional().describe('The topic on which you expect the answer'),
      quiet: z.boolean().default(false).describe('Do not wake the recipient'),
    }),
    output: shape<Receipt[]>(),
  }),
  'message.read': operation({
    description: 'Read your unread messages, or those of a topic, oldest first.',
    subject: 'engine',
    need: 'write',
    tool: 'read_messages',
    waits: true,
    input: z.strictObject({
      topic: topic.optional(),
      all: z.boolean().default(false).describe('Include those already read'),
      ack: z.boolean().default(true).describe('Mark what is returned as read'),
      wait: z.boolean().default(false).describe('Wait until there is one'),
      after: serial.default(0).describe('Only those with a greater id'),
      since: word.check(z.iso.datetime('A time reads 2030-01-31T09:00:00Z.')).optional(),
      limit: z.int().min(1).max(1000).default(20),
    }),
    output: shape<Message[]>(),
  }),
  'message.ack': operation({
    description: 'Mark messages as read. In a topic, that covers all before them too.',
    subject: 'engine',
    need: 'write',
    input: z.strictObject({ topic: topic.optional(), ids: z.array(serial).min(1).max(1000) }),
    output: shape<null>(),
  }),
  'message.subscribe': operation({
    description: "Have a topic's messages delivered to you like direct ones, starting with those you have not read.",
    subject: 'engine',
    need: 'write',
    tool: 'subscribe',
    input: z.strictObject({ topic, off: z.boolean().default(false).describe('Unsubscribe') }),
    output: shape<null>(),
  }),
  'message.list': operation({
    description: 'The latest messages of your inbox, a topic, a session, or between agents. Nothing is marked.',
    subject: 'engine',
    need: 'inspect',
    input: z.strictObject({
      inbox: z.boolean().optional(),
      topic: topic.optional(),
      session: sessionRef.optional(),
      upTo: serial.optional().describe('Only those with this id or a smaller one'),
      limit: z.int().min(1).max(2000).default(100),
    }),
    output: shape<Message[]>(),
  }),
  'message.unread': operation({
    description: 'Count the unread messages in your inbox, up to 1,000.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<number>(),
  }),
  'topic.list': operation({
    description: 'List topics, most recently used first.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<Topic[]>(),
  }),
  'topic.clear': operation({
    description: "Erase a topic's messages. Subscriptions stay.",
    subject: 'engine',
    need: 'admin',
    input: z.strictObject({ topic }),
    output: shape<{ erased: number }>(),
  }),
}
