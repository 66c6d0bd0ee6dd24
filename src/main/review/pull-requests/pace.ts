export const SHORTEST_WAIT_MS = 15_000
/** Someone is likely to be waiting for checks that are running. */
const LONGEST_WITH_CHECKS_MS = 60_000
const LONGEST_WAIT_MS = 10 * 60_000
/** A check that has been pending for this many answers, about an hour, is stuck. */
const PATIENCE = 60

/** How long until GitHub is asked again, after `quiet` attempts in a row that brought no news. */
export function waitMs(quiet: number, checksAreRunning: boolean): number {
  const longest = checksAreRunning && quiet < PATIENCE ? LONGEST_WITH_CHECKS_MS : LONGEST_WAIT_MS
  return Math.min(SHORTEST_WAIT_MS * 2 ** quiet, longest)
}
