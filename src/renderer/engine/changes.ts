import type { SennitEvent } from '../../shared/events'

/** Null after a reconnect or a reload of the state, when anything may have changed. */
type Listener = (events: SennitEvent[] | null) => void

const listeners = new Set<Listener>()

export function onChanges(listener: Listener): () => void {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export function announceChanges(events: SennitEvent[] | null): void {
  for (const listener of listeners) listener(events)
}
