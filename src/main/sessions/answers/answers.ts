import type { SessionNeeds, Sessions } from '../sessions'

export const answersSchema = ''

export type Answers = Awaited<ReturnType<typeof createAnswers>>

export async function createAnswers(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
