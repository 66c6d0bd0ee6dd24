import type { ValidInput } from '../../../shared/contract'
import type { Session } from '../../../shared/session'
import type { Choices } from '../record'

/** What a caller may ask for, and what other features may add to that. */
export type CreateRequest = ValidInput<'session.create'> &
  Partial<Pick<Choices, 'origin' | 'summary' | 'handover' | 'rivalry' | 'luggage'>> & {
    /** The id that the hub has given it. */
    id?: string
    /** The work is to become a pull request, so it starts without the base's unpushed commits. */
    upstreamOnly?: boolean
    /** The new branch starts at this commit from someone's fork, of which nothing runs until a person agrees. */
    fork?: { owner: string; commit: string }
    /** The conversation from outside Sennit that it starts with a copy of. */
    conversation?: Choices['forkedConversation']
    /** Runs in the transaction that saves the session. */
    keep?: (session: Session) => void
  }
