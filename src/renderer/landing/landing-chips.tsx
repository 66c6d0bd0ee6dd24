import type { Session } from '../../shared/session'

export function LandingChips(_props: { session: Session }) {
  return null
}
