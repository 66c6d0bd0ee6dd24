import type { Session } from '../../../shared/session'

export function UnreadMark({ session }: { session: Session }) {
  return (
    session.unread && (
      <span title="Unread" className="size-2 shrink-0 rounded-full bg-accent">
        <span className="sr-only">Unread</span>
      </span>
    )
  )
}
