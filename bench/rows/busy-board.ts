import { setTimeout as sleep } from 'node:timers/promises'
import type { Figure } from '../figure'
import { startPuppets } from '../sessions'
import { inWindow } from '../window'

const SESSIONS = 500
const CHANGES = 750
const MS_PER_CHANGE = 20
const STATES = ['working', 'blocked:kind=question', 'done']

/** Runs in the page. The browser reports only tasks of 50 ms or more. */
function watchTasks(): void {
  const seen = (globalThis.seen = { longTasks: 0, renders: 0 })
  new PerformanceObserver((tasks) => (seen.longTasks += tasks.getEntries().length)).observe({ type: 'longtask' })
  new MutationObserver(() => seen.renders++).observe(document.body, { childList: true, subtree: true })
}

export async function measure(sennit): Promise<Figure[]> {
  const report = await startPuppets(sennit, SESSIONS)
  const { longTasks, renders } = await inWindow(sennit, async (page) => {
    await page.evaluate(watchTasks)
    const start = performance.now()
    for (let change = 0; change < CHANGES; change++) {
      await sleep(Math.max(0, start + change * MS_PER_CHANGE - performance.now()))
      report(`puppet-${change % SESSIONS}`, STATES[change % STATES.length])
    }
    return page.evaluate('globalThis.seen')
  })
  if (renders === 0) throw new Error('The board showed none of the changes.')
  const name = 'board of 500 sessions, 50 changes a second for 15 s'
  return [{ name, value: longTasks, unit: 'tasks over 50 ms', target: { atMost: 0 } }]
}
