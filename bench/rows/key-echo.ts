import { setTimeout as sleep } from 'node:timers/promises'
import type { Figure } from '../figure'
import { defineAgents, startSessions } from '../sessions'
import { percentile } from '../timing'
import { exposeXterm, inWindow, openSession } from '../window'

const KEYS = 200
const FLOOD = String.raw`exec yes "$(for n in $(seq 16 115); do printf '\033[38;5;%dmx' $n; done)"`

/** Runs in the page. `globalThis.echoed` resolves to the milliseconds from the next key to the cursor's move. */
function watchNextKey(): void {
  const xterm = globalThis.shownXterm()
  const cursor = () => `${xterm.buffer.active.cursorX},${xterm.buffer.active.cursorY}`
  const before = cursor()
  xterm.focus()
  globalThis.echoed = new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error('A key was never echoed.')), 30_000)
    const onKey = (key) => {
      const parsing = xterm.onWriteParsed(() => {
        if (cursor() === before) return
        parsing.dispose()
        clearTimeout(timer)
        resolve(performance.now() - key.timeStamp)
      })
    }
    addEventListener('keydown', onKey, { capture: true, once: true })
  })
}

async function echoDelay(page): Promise<number> {
  const delays: number[] = []
  for (let key = 0; key < KEYS; key++) {
    await page.evaluate(watchNextKey)
    await sleep(20 + Math.random() * 17)
    await page.keyboard.press('x')
    delays.push(await page.evaluate('globalThis.echoed'))
  }
  return percentile(delays, 95)
}

export async function measure(sennit): Promise<Figure[]> {
  defineAgents(sennit, { echo: 'echo "$SENNIT_SESSION_NAME"; stty -icanon -echo; exec cat', flood: FLOOD })
  const repo = sennit.repo()
  await startSessions(sennit, { agent: 'echo', count: 1, repo })
  return inWindow(sennit, async (page) => {
    await exposeXterm(page)
    await openSession(page, 'echo-0')
    const idle = await echoDelay(page)
    await startSessions(sennit, { agent: 'flood', count: 1, repo })
    await sennit.shows('flood-0', 'xxx')
    const flooded = await echoDelay(page)
    return [
      { name: 'key to parsed echo, p95', value: idle, unit: 'ms', target: { atMost: 15 } },
      { name: 'the same while another session floods', value: flooded, unit: 'ms', target: { atMost: 50 } },
    ]
  })
}
