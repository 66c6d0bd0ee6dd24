import type { Session } from '../../shared/session'

export function PullRequestChip(_props: { session: Session }) {
  return null
}
