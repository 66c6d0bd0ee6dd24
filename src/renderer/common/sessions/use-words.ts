import type { Session } from '../../../shared/session'
import { useAnswer } from '../../engine/use-answer'

/** What a session was asked, and its whole reply. Until those have been read, the starts that its card has. */
export function useWords({ id, prompt, lastReply }: Session) {
  const { value } = useAnswer(
    'review.words',
    { session: id },
    { outdatedBy: (event) => 'session' in event && event.session.id === id },
  )
  return value ?? { prompt, reply: lastReply }
}
