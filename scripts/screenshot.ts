import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { browserLaunchOptions } from '../e2e/chromium'

const IMAGE = 'docs/images/board.png'
/** The demo's agents take their time, so that a person can follow them. */
const DEMO_TIMEOUT_MS = 120_000

const home = mkdtempSync(join(tmpdir(), 'sennit-'))
// `true` stands in for the browser that `open` would launch.
const sennit = (...args: string[]) =>
  execFileSync(process.execPath, ['dist/cli.cjs', ...args], {
    env: { ...process.env, HOME: home, SENNIT_HOME: join(home, 'sennit'), BROWSER: 'true' },
    encoding: 'utf8',
  })

const browser = await chromium.launch(browserLaunchOptions)
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 600 },
    deviceScaleFactor: 2,
    colorScheme: 'dark',
  })
  page.setDefaultTimeout(DEMO_TIMEOUT_MS)
  await page.goto(sennit('open', '--browser').trim())
  await page.getByRole('button', { name: 'Try the demo' }).click()
  await page.mouse.move(0, 0)
  for (const name of ['Need Attention', 'Done', 'Running']) {
    await page.getByRole('region', { name }).getByRole('article').first().waitFor()
  }
  await page.getByRole('button', { name: 'Land', exact: true }).waitFor()
  await page.screenshot({ path: IMAGE })
  console.log(`Saved ${IMAGE}`)
} finally {
  await browser.close()
  sennit('engine', 'stop', '-f')
  rmSync(home, { recursive: true })
}
