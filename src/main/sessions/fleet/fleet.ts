import type { SessionNeeds, Sessions } from '../sessions'

export type Fleet = Awaited<ReturnType<typeof createFleet>>

export async function createFleet(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
