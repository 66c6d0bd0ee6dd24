import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    testTimeout: 90_000,
    hookTimeout: 60_000,
    // Most tests wait on processes, so more files than cores can run at once.
    maxWorkers: 4,
  },
})
