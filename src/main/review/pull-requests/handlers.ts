import type { Handlers } from '../../platform/handlers'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'

export function pullRequestsHandlers(_services: SessionNeeds & { sessions: Sessions }) {
  return {} satisfies Partial<Handlers>
}
