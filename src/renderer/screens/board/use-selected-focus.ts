import { useEffect, useRef } from 'react'
import { useBoard } from '../../common/board/board-state'

/** A card that changes its place is a new element, and takes back the focus that the old one dropped. */
export function useSelectedFocus<Element extends HTMLElement>(isSelected: boolean) {
  const element = useRef<Element>(null)
  useEffect(() => {
    if (!isSelected || document.activeElement !== document.body) return
    element.current?.focus({ preventScroll: useBoard.getState().hold !== null })
  }, [isSelected])
  return element
}
