import type { SessionNeeds, Sessions } from '../sessions/sessions'
import type { ValidInput } from '../../shared/contract'
import type { Scenario } from '../../shared/contract/scenarios'
import type { Messages } from '../messages/messages'
import type { Caller } from '../platform/handlers'
import type { Trash } from '../sessions/trash/trash'

export const scenariosSchema = ''

export type Scenarios = Awaited<ReturnType<typeof createScenarios>>

export async function createScenarios(
  _services: SessionNeeds & { sessions: Sessions; trash: Trash; messages: Messages },
) {
  return {
    start: (_input: ValidInput<'scenario.start'>, _caller: Caller, _origin?: { trigger: string }): Promise<Scenario> =>
      Promise.reject(new Error('Not written yet.')),
  }
}
