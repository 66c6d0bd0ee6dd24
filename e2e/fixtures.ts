import { test as base } from '@playwright/test'
import { createSandbox } from '../test/sandbox'

export { expect } from '@playwright/test'

export const test = base.extend({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
  sennit: async ({}, use) => {
    const sandbox = createSandbox()
    await use(sandbox)
    await sandbox.dispose()
  },
  repo: ({ sennit }, use) => use(sennit.repo()),
})
