import { z } from 'zod'
import { sessionRef, text, word } from './fields'
import { operation, shape } from './operation'

export interface Message {
  id: number
  /** A session's name, `user`, or `sennit` for the engine's own notices. */
  from: string
  /** Null unless a session sent it. */
  fromId: string | null
  /** Null for a message to a topic. */
  to: string | null
  topic: string | null
  body: string
  replyTo: string | null
  /** Null for a message to a topic. `delivered` means that the agent took it in. */
  state: 'queued' | 'delivered' | 'read' | null
  createdAt: string
}

export type MessageChange = { type: 'message:sent' | 'message:updated'; messageIds: number[] }

export const messageOperations = {
  'message.send': operation({
    description: 'Send a message to a session, "user", your parent or all your descendants, or publish it to a topic.',
    access: 'anyone',
    tool: 'send_message',
    input: z.strictObject({
      body: text(1_000_000),
      to: sessionRef.optional(),
      parent: z.boolean().optional(),
      children: z.boolean().optional(),
      topic: word.optional(),
      replyTo: word.optional().describe('The topic on which you expect the answer'),
      quiet: z.boolean().default(false).describe('Do not wake the recipient'),
    }),
    output: shape<Message[]>(),
  }),
}
