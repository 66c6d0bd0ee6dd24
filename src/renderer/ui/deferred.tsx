import { useEffect, useState, type ComponentType } from 'react'
import { Loading } from './layout'

/** Leaves the first paint to what is on screen. */
const PRELOAD_AFTER_MS = 500

/**
 * A component whose code stays out of the start-up, and is fetched soon after it.
 * React's own `lazy` holds a fallback for 300 ms, which is longer than the load.
 */
export function deferred<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  let Loaded: ComponentType<Props> | undefined
  let failure: Error | undefined
  let loading: Promise<unknown> | undefined
  const start = () =>
    (loading ??= load().then(
      (component) => (Loaded = component),
      (error: unknown) => (failure = new Error('Its code could not be loaded.', { cause: error })),
    ))
  setTimeout(() => void start(), PRELOAD_AFTER_MS)

  return function Deferred(props) {
    const [, setSettled] = useState(false)
    useEffect(() => void start().then(() => setSettled(true)), [])
    if (failure) throw failure
    return Loaded ? <Loaded {...props} /> : <Loading>Loading…</Loading>
  }
}
