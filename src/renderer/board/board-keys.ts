import { useEffect, useEffectEvent, type RefObject } from 'react'
import { runCommand } from '../app/commands'
import { openSession } from '../app/navigation'
import { sessionActions } from '../sessions/session-actions'
import { attempt } from '../ui/toasts'
import { cardTowards, type Arrangement } from './arrangement'
import { useBoard } from './board-state'

const TAKES_KEYS = 'input, select, textarea, [contenteditable], [role=dialog], [role=menu]'

export function selectCard(id: string): void {
  useBoard.setState({ selected: id })
  const card = document.querySelector<HTMLElement>(`[data-card="${CSS.escape(id)}"]`)
  // A card not yet rendered takes the focus as it appears, provided nothing else has it.
  if (card) card.focus()
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur()
}

/** Listens on the window, so that the keys work before anything on the board has the focus. */
export function useBoardKeys(columns: Arrangement, filter: RefObject<HTMLInputElement | null>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, target } = event
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return
    if (!(target instanceof HTMLElement) || target.closest(TAKES_KEYS)) return
    const next = cardTowards(columns, useBoard.getState().selected, key)
    const focused = Object.values(columns)
      .flat()
      .find(({ id }) => id === target.dataset.card)
    // A Mac's delete key is Backspace.
    const pressed = key === 'Backspace' ? 'DELETE' : key.toUpperCase()
    const action = focused && sessionActions(focused).find(({ cardKey }) => cardKey === pressed)
    if (next) selectCard(next.id)
    else if (key === '/') filter.current?.select()
    else if (key === 'n') runCommand('new-session')
    else if (key === 'Enter' && focused) openSession(focused.id)
    else if (action && !event.repeat) attempt(action.run)
    else return
    event.preventDefault()
  })
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [])
}
