import { test as base } from '../fixtures'
import { has } from '../requirements'
import { modelFixture } from './real-agent'

/** Tests in which `claude` is the real Claude Code, which trusts `repo` and talks to `model`. */
export const claudeTest = base
  .extend({
    model: modelFixture('claude'),
    start: ({ sennit, repo, model: _installed }, use) =>
      use((name, options) => sennit.call('session.create', { name, repo, agent: 'claude', ...options })),
  })
  .runIf(has('agents'))
