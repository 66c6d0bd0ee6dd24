import { delayToCard } from '../cards'
import type { Figure } from '../figure'
import { startPuppets } from '../sessions'
import { inWindow } from '../window'

export async function measure(sennit): Promise<Figure[]> {
  const name = 'puppet-0'
  const report = await startPuppets(sennit, 20)
  const value = await inWindow(sennit, (page) => delayToCard(page, name, (state) => report(name, state)))
  return [{ name: 'agent state change to painted card, p95', value, unit: 'ms', target: { atMost: 50 } }]
}
