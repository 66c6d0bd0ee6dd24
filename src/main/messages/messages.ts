import type { SessionNeeds, Sessions } from '../sessions/sessions'
import type { Message } from '../../shared/contract/messages'

export const messagesSchema = ''

export type Messages = Awaited<ReturnType<typeof createMessages>>

export async function createMessages(_services: SessionNeeds & { sessions: Sessions }) {
  return {
    /** A direct message from `sennit` itself. A quiet one wakes nobody. */
    notify(_session: string, _body: string, _options?: { quiet?: boolean }): void {},
    /** What a session has not taken in or read, oldest first: direct messages, and those of topics it subscribes to. */
    queuedFor: (_session: string): (Message & { quiet: boolean })[] => [],
    /** Safe inside a transaction of the caller's. */
    markDelivered(_session: string, _messageIds: number[]): void {},
    /** Called after the commit. */
    onQueued(_listener: (session: string) => void): void {},
  }
}
