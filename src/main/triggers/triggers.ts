import type { SessionNeeds, Sessions } from '../sessions/sessions'

export const triggersSchema = ''

export type Triggers = Awaited<ReturnType<typeof createTriggers>>

export async function createTriggers(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
