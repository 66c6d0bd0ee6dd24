import type { Figure } from '../figure'
import { renderersOf, residentMegabytes } from '../process-usage'
import { defineAgents, FILL_SCROLLBACK, startSessions } from '../sessions'
import { median } from '../timing'
import { exposeXterm, inWindow, openSession } from '../window'

export async function measure(sennit): Promise<Figure[]> {
  defineAgents(sennit, { full: FILL_SCROLLBACK })
  const sessions = await startSessions(sennit, { agent: 'full', count: 16, repo: sennit.repo() })
  const names = sessions.map(({ name }) => name)
  for (const name of names) await sennit.shows(name, name)

  return inWindow(sennit, async (page, app) => {
    const visit = async (order: string[]) => {
      const delays: number[] = []
      for (const name of order) delays.push(await openSession(page, name))
      return median(delays)
    }
    await exposeXterm(page)
    await visit(names)
    const memory = residentMegabytes(renderersOf(app.process().pid))
    const target = { atMost: 50 }
    return [
      { name: 'switching among 16 sessions with full scrollback', value: await visit(names), unit: 'ms', target },
      { name: 'switching between two', value: await visit(names.map((_, n) => names[n % 2])), unit: 'ms', target },
      { name: 'renderer after opening 16 terminals', value: memory, unit: 'MB', target: { atMost: 300 } },
    ]
  })
}
