import type { Session } from '../../shared/session'

export function UsageChip(_props: { session: Session }) {
  return null
}
