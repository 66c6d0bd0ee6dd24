import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { resolve } from 'node:path'
import { z } from 'zod'
import { REQUIREMENTS, seesOnlyLoopback, WITHOUT_NETWORK } from '../test/requirements'

interface Tally {
  passed: number
  failed: number
  skipped: number
  /** The failures that the last lines of the output would not show. */
  failures?: string[]
}

const REPORT = resolve(`.cache/test-report-${process.pid}.json`)
const inCi = process.env.CI === 'true'
const selection = process.argv.slice(2)

const assertion = z.object({ title: z.string(), failureMessages: z.array(z.string()).nullish() })
const vitestReport = z
  .object({
    numTotalTests: z.number(),
    numPassedTests: z.number(),
    numFailedTests: z.number(),
    testResults: z.array(z.object({ name: z.string(), assertionResults: z.array(assertion) })),
  })
  .transform(({ numTotalTests: total, numPassedTests: passed, numFailedTests: failed, testResults }) => ({
    failures: testResults.flatMap(({ name, assertionResults }) =>
      assertionResults.flatMap(({ title, failureMessages }) =>
        (failureMessages ?? []).map((message) => `Failed: ${name} > ${title}\n${message.slice(0, 1500)}`),
      ),
    ),
    passed,
    failed,
    skipped: total - passed - failed,
  }))

const playwrightReport = z
  .object({ stats: z.object({ expected: z.number(), unexpected: z.number(), flaky: z.number(), skipped: z.number() }) })
  .transform(({ stats }) => ({
    passed: stats.expected,
    failed: stats.unexpected + stats.flaky,
    skipped: stats.skipped,
  }))

function run(runner: string, args: string[], report: z.ZodType<Tally>): Tally {
  const env = { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: REPORT }
  const { status } = spawnSync(`node_modules/.bin/${runner}`, [...args, ...selection], { stdio: 'inherit', env })
  if (!existsSync(REPORT)) return { passed: 0, failed: 1, skipped: 0 }
  const tally = report.parse(JSON.parse(readFileSync(REPORT, 'utf8')))
  rmSync(REPORT)
  // A file that does not load, or an error outside any test, fails the run without failing a test.
  return status === 0 ? tally : { ...tally, failed: Math.max(tally.failed, 1) }
}

function runTests(): boolean {
  execFileSync('node_modules/.bin/tsx', ['scripts/build.ts', '--if-stale'], { stdio: 'inherit' })
  const projects = [
    ...(REQUIREMENTS.chromium.met() ? ['--project=browser'] : []),
    // Its tests skip themselves without Electron.
    '--project=desktop',
  ]
  const vitest = ['run', '--passWithNoTests', '--reporter=default', '--reporter=json', `--outputFile=${REPORT}`]
  const tallies = [
    run('vitest', vitest, vitestReport),
    run('playwright', ['test', ...projects, '--pass-with-no-tests', '--reporter=list,json'], playwrightReport),
  ]
  const total = (key: 'passed' | 'failed' | 'skipped') => tallies.reduce((sum, tally) => sum + tally[key], 0)
  const [passed, failed, skipped] = [total('passed'), total('failed'), total('skipped')]
  const missing = Object.values(REQUIREMENTS).filter(({ met }) => !met())
  const skippedInCi = inCi && (missing.length > 0 || skipped > 0)
  const nothingMatched = passed + failed + skipped === 0

  for (const failure of tallies.flatMap(({ failures = [] }) => failures)) console.log(failure)
  for (const { tests, fix } of missing) console.log(`Skipped ${tests}. ${fix}`)
  if (skippedInCi) console.log('In CI a skip is a failure.')
  if (nothingMatched) console.log(`No test file matches ${selection.join(' ')}.`)
  console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`)
  return failed === 0 && !skippedInCi && !nothingMatched
}

// Real agents must reach nothing but the scripted model, and share their loopback with the engine and the browser.
if (!seesOnlyLoopback() && REQUIREMENTS.bubblewrap.met()) {
  const [sandbox, ...options] = WITHOUT_NETWORK
  // The tests make and remove a great many small files, which takes less work in memory.
  const inMemory = ['--tmpfs', '/tmp/sennit-ram', '--setenv', 'TMPDIR', '/tmp/sennit-ram']
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
  process.exitCode = spawnSync(sandbox, [...options, ...inMemory, '--', ...again], { stdio: 'inherit' }).status ?? 1
} else process.exitCode = runTests() ? 0 : 1
