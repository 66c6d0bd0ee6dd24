import type { Handlers } from '../platform/handlers'
import { readyScenarios } from './ready'
import type { Scenarios } from './scenarios'

export function scenariosHandlers({ scenarios }: { scenarios: Scenarios }) {
  return {
    'scenario.start': (input, { caller }) => scenarios.start(input, caller),
    'scenario.ready': readyScenarios,
    'scenario.list': scenarios.list,
    'scenario.get': ({ scenario }) => scenarios.get(scenario),
    'scenario.stop': ({ scenario }, { caller }) => scenarios.stop(scenario, caller),
    'scenario.resume': ({ scenario }, { caller }) => scenarios.resume(scenario, caller),
    'scenario.delete': ({ scenario }, { caller }) => scenarios.delete(scenario, caller),
  } satisfies Partial<Handlers>
}
