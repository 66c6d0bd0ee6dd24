import type { SessionNeeds, Sessions } from '../sessions'

export type Documents = Awaited<ReturnType<typeof createDocuments>>

export async function createDocuments(_services: SessionNeeds & { sessions: Sessions }) {
  return {}
}
