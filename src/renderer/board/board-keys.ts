import { useEffect, useEffectEvent, type RefObject } from 'react'
import { runCommand } from '../app/commands'
import { openSession } from '../app/navigation'
import { isPlainKey } from '../app/plain-key'
import { sessionActions } from '../sessions/session-actions'
import { attempt } from '../ui/toasts'
import { cardTowards, type Arrangement } from './arrangement'
import { selectCard, useBoard } from './board-state'
import { answer, answerOfKey } from '../answers/answering'

/** Listens on the window, so that the keys work before anything on the board has the focus. */
export function useBoardKeys(columns: Arrangement, filter: RefObject<HTMLInputElement | null>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { key, target } = event
    if (!isPlainKey(event) || !(target instanceof HTMLElement)) return
    const next = cardTowards(columns, useBoard.getState().selected, key)
    const focused = Object.values(columns)
      .flat()
      .find(({ id }) => id === target.dataset.card)
    // A Mac's delete key is Backspace.
    const pressed = key === 'Backspace' ? 'DELETE' : key.toUpperCase()
    const action = focused && sessionActions(focused).find(({ cardKey }) => cardKey === pressed)
    const given = focused && answerOfKey(focused, pressed)
    if (next) selectCard(next.id)
    else if (key === '/') filter.current?.select()
    else if (key === 'n') runCommand('new-session')
    else if (key === 'Enter' && focused) openSession(focused.id)
    else if (given && !event.repeat) attempt(() => answer(focused, given))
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
