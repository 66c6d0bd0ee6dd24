import type { Handlers } from '../platform/handlers'
import type { SessionNeeds, Sessions } from '../sessions/sessions'

export function scenariosHandlers(_services: SessionNeeds & { sessions: Sessions }) {
  return {} satisfies Partial<Handlers>
}
