const USUAL_INTERVAL_MS = 200

/** Acts at once, and then at most once an interval for as long as calls keep coming. The last call is never dropped. */
export function throttled(act: () => void, intervalMs = USUAL_INTERVAL_MS): () => void {
  let isResting = false
  let isWanted = false
  function call(): void {
    isWanted = isResting
    if (isResting) return
    isResting = true
    setTimeout(() => {
      isResting = false
      if (isWanted) call()
    }, intervalMs).unref()
    act()
  }
  return call
}
