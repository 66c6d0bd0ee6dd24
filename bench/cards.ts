import { setTimeout as sleep } from 'node:timers/promises'
import { percentile } from './timing'

const CHANGES = 100
const MOVES = [
  { state: 'working', column: 'Running' },
  { state: 'done', column: 'Done' },
]

/** Runs in the page. `globalThis.painted` resolves to the time of day at which the card was painted in the column. */
function watchFor({ column, name }): void {
  globalThis.painted = new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`The card never reached ${column}.`)), 30_000)
    const observer = new MutationObserver(() => {
      if (!document.querySelector(`section[aria-label="${column}"] article[aria-label="${name}"]`)) return
      observer.disconnect()
      clearTimeout(timer)
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())))
    })
    observer.observe(document.body, { childList: true, subtree: true })
  })
}

/** The 95th percentile of the milliseconds from a state that `report` has an agent send to its painted card. */
export async function delayToCard(page, name: string, report: (state: string) => void): Promise<number> {
  const delays: number[] = []
  for (let change = 0; change < CHANGES; change++) {
    const { state, column } = MOVES[change % MOVES.length]
    await page.evaluate(watchFor, { column, name })
    // Out of step with the frames, as real changes are.
    await sleep(30 + Math.random() * 17)
    const start = Date.now()
    report(state)
    delays.push((await page.evaluate('globalThis.painted')) - start)
  }
  return percentile(delays, 95)
}
