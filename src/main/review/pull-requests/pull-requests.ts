import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import type { Messages } from '../../messages/messages'

export const pullRequestsSchema = ''

export type PullRequests = Awaited<ReturnType<typeof createPullRequests>>

export async function createPullRequests(_services: SessionNeeds & { sessions: Sessions; messages: Messages }) {
  return {}
}
