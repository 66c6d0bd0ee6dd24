import { useEffect, useEffectEvent } from 'react'

const TAKES_KEYS = 'input, select, textarea, [contenteditable], [role=dialog], [role=menu]'

/** Whether a key is free for a screen's one-letter shortcuts. */
export function isPlainKey({ ctrlKey, metaKey, altKey, defaultPrevented, target }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey || defaultPrevented) return false
  return target instanceof HTMLElement && !target.closest(TAKES_KEYS)
}

/** Listens on the window, so that a screen's keys work before anything on it has the focus. */
export function usePlainKeys(onKey: (event: KeyboardEvent) => void): void {
  const onKeyDown = useEffectEvent(onKey)
  useEffect(() => {
    const listener = (event: KeyboardEvent) => isPlainKey(event) && onKeyDown(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [])
}
