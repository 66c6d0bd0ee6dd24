const TAKES_KEYS = 'input, select, textarea, [contenteditable], [role=dialog], [role=menu]'

/** Whether a key is free for a screen's one-letter shortcuts. */
export function isPlainKey({ ctrlKey, metaKey, altKey, defaultPrevented, target }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey || defaultPrevented) return false
  return target instanceof HTMLElement && !target.closest(TAKES_KEYS)
}
