import { useEffect } from 'react'
import type { Session } from '../../../shared/session'
import { call } from '../../engine/connection'

/** Marks a session's result as read once it is on screen in a window that has the focus. */
export function useMarkRead({ id, unread }: Session): void {
  useEffect(() => {
    if (!unread) return undefined
    // If the engine is away, it stays unread until the next look.
    const mark = () => void (document.hasFocus() && call('session.markRead', { session: id }).catch(() => null))
    mark()
    addEventListener('focus', mark)
    return () => removeEventListener('focus', mark)
  }, [id, unread])
}
