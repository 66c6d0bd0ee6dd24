import { useEffect, useEffectEvent } from 'react'
import type { TriggerStatus } from '../../shared/contract/triggers'
import { isPlainKey } from '../app/plain-key'
import { attempt } from '../ui/toasts'
import { editTrigger } from './automations-state'
import { triggerActions } from './trigger-actions'

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 }

/** Listens on the window, so that the keys work before anything on the screen has the focus. */
export function useTriggerKeys(triggers: TriggerStatus[], shown: TriggerStatus | undefined): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!isPlainKey(event)) return
    const step = STEPS[event.key]
    const next =
      shown && step && document.querySelectorAll<HTMLElement>('[data-trigger]')[triggers.indexOf(shown) + step]
    // A Mac's delete key is Backspace.
    const pressed = event.key === 'Backspace' ? 'Delete' : event.key
    const action = shown && triggerActions(shown).find(({ plainKey }) => plainKey === pressed)
    if (next) {
      next.focus()
      next.click()
    } else if (pressed === 'n') editTrigger()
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
