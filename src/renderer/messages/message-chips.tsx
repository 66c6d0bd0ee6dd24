import type { Session } from '../../shared/session'

export function MessageChips(_props: { session: Session }) {
  return null
}
