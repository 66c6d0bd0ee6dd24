/** Enough lines to tell one place in a log from another. */
const ANCHOR_LINES = 50

/**
 * The part of `log` after `seen`, or null if the end of `seen` is not in it. Lines are compared without the space
 * around them, since a log read back from a screen is not spaced exactly as it was when it streamed.
 */
export function unseenText(seen: string, log: string): string | null {
  const seenLines = seen.split('\n')
  const unfinished = seenLines.pop() ?? ''
  const anchor = seenLines.slice(-ANCHOR_LINES).map((line) => line.trim())
  const lines = log.split('\n')
  let best = { end: 0, length: 0 }
  for (let end = 1; end <= lines.length; end++) {
    let length = 0
    while (length < anchor.length && lines[end - 1 - length]?.trim() === anchor.at(-1 - length)) length++
    if (length >= best.length && anchor.slice(anchor.length - length).some(Boolean)) best = { end, length }
  }
  if (best.length === 0 && anchor.some(Boolean)) return null
  const rest = lines.slice(best.end).join('\n')
  const repeated = [unfinished, unfinished.trimEnd()].find((start) => rest.startsWith(start)) ?? ''
  return rest.slice(repeated.length)
}
