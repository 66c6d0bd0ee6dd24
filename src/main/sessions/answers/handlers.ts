import type { Handlers } from '../../platform/handlers'
import type { SessionNeeds, Sessions } from '../sessions'

export function answersHandlers(_services: SessionNeeds & { sessions: Sessions }) {
  return {} satisfies Partial<Handlers>
}
