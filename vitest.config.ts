import { defineConfig } from 'vitest/config'
import { BaseSequencer, type TestSpecification } from 'vitest/node'

/** Files that mock a module, or depend on what one remembers, get a process of their own. */
const ISOLATED = ['src/main/platform/watch/*.test.ts']

/** These take longest. Vitest goes by size until it has timed a run, and would leave some of them to run alone at the end. */
const SLOW = /\/test\/(agents|chaos|machines)\/|\/loops\.test/

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files)
    const slow = sorted.filter(({ moduleId }) => SLOW.test(moduleId))
    const others = sorted.filter((file) => !slow.includes(file))
    // Taking turns keeps real agents from all running at once.
    return [...slow.flatMap((file) => [file, ...others.splice(0, 1)]), ...others]
  }
}

export default defineConfig({
  test: {
    projects: [
      // A new process for each file would spend half a second on loading the same modules.
      {
        extends: true,
        test: { name: 'shared', include: ['{src,test}/**/*.test.ts'], exclude: ISOLATED, isolate: false },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED } },
    ],
    unstubEnvs: true,
    testTimeout: 90_000,
    hookTimeout: 60_000,
    // Most tests wait on processes, so more files than cores can run at once.
    maxWorkers: 4,
    sequence: { sequencer: SlowFirst },
  },
})
