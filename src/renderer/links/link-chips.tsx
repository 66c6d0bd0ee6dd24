import type { Session } from '../../shared/session'

export function LinkChips(_props: { session: Session }) {
  return null
}
