import type { SessionNeeds, Sessions } from '../sessions'
import type { Documents } from '../notes/documents'

export type Links = Awaited<ReturnType<typeof createLinks>>

export async function createLinks(
  _services: SessionNeeds & { sessions: Sessions; documents: Documents; tell(session: string, body: string): void },
) {
  return {}
}
