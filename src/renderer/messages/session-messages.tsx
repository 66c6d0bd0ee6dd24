import type { Session } from '../../shared/session'

export function SessionMessages(_props: { session: Session }) {
  return null
}
