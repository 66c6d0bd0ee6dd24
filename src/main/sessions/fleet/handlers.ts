import type { Handlers } from '../../platform/handlers'
import { publicPart } from '../record'
import type { Fleet } from './fleet'

export function fleetHandlers({ fleet }: { fleet: Fleet }) {
  return { 'orchestrator.open': async () => publicPart(await fleet.openOrchestrator()) } satisfies Partial<Handlers>
}
