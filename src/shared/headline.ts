import { pauseInWords } from './pause'
import type { Session } from './session'

/** The most pressing thing known about a session, for a list that has one line for each. */
export function headlineOf(session: Session): string | null {
  const { attention, closingQuestion, summary, activity, lastReply, prompt } = session
  return attention?.text ?? pauseInWords(session) ?? closingQuestion ?? summary ?? activity ?? lastReply ?? prompt
}
