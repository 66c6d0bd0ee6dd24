import { useEffect, useRef, type MouseEvent } from 'react'
import type { Session } from '../../../shared/session'
import { useBoard } from '../../common/board/board-state'
import { openSessionMenu } from '../../common/sessions/session-actions'

/** Spread `item` on a session's card or row, so that the board's keys, selection and menu reach it. */
export function useBoardItem(session: Session, isSelected: boolean) {
  const { id, name } = session
  const element = useRef<HTMLElement>(null)
  // A card that changes its place is a new element, and takes back the focus that the old one dropped.
  useEffect(() => {
    if (!isSelected || document.activeElement !== document.body) return
    element.current?.focus({ preventScroll: useBoard.getState().hold !== null })
  }, [isSelected])
  const item = {
    ref: element,
    'aria-label': name,
    'data-card': id,
    tabIndex: 0,
    onFocus: () => useBoard.setState({ selected: id }),
    onContextMenu: (event: MouseEvent) => openSessionMenu(event, session),
  }
  return { element, item }
}
