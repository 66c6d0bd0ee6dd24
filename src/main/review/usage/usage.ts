import type { SessionNeeds, Sessions } from '../../sessions/sessions'

export const usageSchema = ''

export type Usage = Awaited<ReturnType<typeof createUsage>>

export async function createUsage(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
