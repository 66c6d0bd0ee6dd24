import type { Handlers } from '../../platform/handlers'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'

export function changesHandlers(_services: SessionNeeds & { sessions: Sessions }) {
  return {} satisfies Partial<Handlers>
}
