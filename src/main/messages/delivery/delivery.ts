import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import type { Messages } from '../messages'

export const deliverySchema = ''

export type Delivery = Awaited<ReturnType<typeof createDelivery>>

export async function createDelivery(_services: SessionNeeds & { sessions: Sessions; messages: Messages }) {
  return {}
}
