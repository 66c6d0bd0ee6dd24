import { test as base } from 'vitest'
import { createSandbox } from './sandbox'

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern
  sennit: async ({}, use) => {
    const sandbox = createSandbox()
    await use(sandbox)
    await sandbox.dispose()
  },
  repo: ({ sennit }, use) => use(sennit.repo()),
})
