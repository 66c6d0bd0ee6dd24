import type { Session } from '../../shared/session'

export function LinksPanel(_props: { session: Session }) {
  return null
}
