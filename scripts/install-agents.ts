import { execFileSync } from 'node:child_process'
import { copyFileSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join, resolve } from 'node:path'

const manifests = resolve(import.meta.dirname, '../test/agents/clis')
const target = resolve(import.meta.dirname, '../.cache/agents')
const lock = join(manifests, 'package-lock.json')
/** A copy of the lock, written last, so an install that was cut off is done again. */
const stamp = join(target, 'installed.json')

if (!existsSync(stamp) || !readFileSync(stamp).equals(readFileSync(lock))) {
  console.error('Installing the agent CLIs for the tests in .cache/agents')
  rmSync(stamp, { force: true })
  cpSync(manifests, target, { recursive: true })
  execFileSync('npm', ['ci', '--no-audit', '--no-fund'], { cwd: target, stdio: 'inherit' })
  copyFileSync(lock, stamp)
}
