import { test as base } from '../fixtures'
import { has } from '../requirements'
import { modelFixture } from './real-agent'

/** Tests in which `agent` is the real CLI, which trusts `repo` and talks to `model`. */
export const agentTest = (agent) =>
  base
    .extend({
      model: modelFixture(agent),
      start: ({ sennit, repo, model: _installed }, use) =>
        use((name, options) => sennit.call('session.create', { name, repo, agent, ...options })),
    })
    .runIf(has('agents'))

export const claudeTest = agentTest('claude')
