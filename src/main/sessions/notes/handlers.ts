import type { Handlers } from '../../platform/handlers'
import type { SessionNeeds, Sessions } from '../sessions'

export function documentsHandlers(_services: SessionNeeds & { sessions: Sessions }) {
  return {} satisfies Partial<Handlers>
}
