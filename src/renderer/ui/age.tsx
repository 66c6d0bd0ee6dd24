import { useSyncExternalStore } from 'react'

/** Ages are shown to the minute, so this keeps them at most half a minute behind. */
const TICK_MS = 30_000
const listeners = new Set<() => void>()
let clock: ReturnType<typeof setInterval> | undefined

function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) clock = setInterval(() => listeners.forEach((tick) => tick()), TICK_MS)
  listeners.add(listener)
  return () => {
    listeners.delete(listener)
    if (listeners.size === 0) clearInterval(clock)
  }
}

function ageOf(since: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(since)) / 60_000)
  if (minutes < 1) return 'now'
  if (minutes < 60) return `${minutes}m`
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`
}

export function Age({ since }: { since: string }) {
  return <time dateTime={since}>{useSyncExternalStore(subscribe, () => ageOf(since))}</time>
}
