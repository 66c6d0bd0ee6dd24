import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import type { Messages } from '../../messages/messages'

export const changesSchema = ''

export type Changes = Awaited<ReturnType<typeof createChanges>>

export async function createChanges(_services: SessionNeeds & { sessions: Sessions; messages: Messages }) {
  return {}
}
