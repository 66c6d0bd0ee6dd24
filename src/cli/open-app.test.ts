import { once } from 'node:events'
import { chmodSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, onTestFinished } from 'vitest'
import { test } from '../../test/fixtures'
import { until, writeFiles } from '../../test/sandbox'

const ADDRESS = /^http:\/\/127\.0\.0\.1:\d+\/#token=\S+\n$/

/** Resolves to the address the default browser was given. */
function defaultBrowser(sennit) {
  const opened = join(sennit.root, 'opened')
  for (const name of ['xdg-open', 'open']) sennit.program(name, `#!/bin/sh\necho "$1" > '${opened}'\n`)
  return () => until(() => readFileSync(opened, 'utf8'))
}

/** Checks that `sennit open` fell back to the browser, and resolves to the one line that says why. */
async function reasonForBrowser(sennit, env) {
  defaultBrowser(sennit)
  const { code, stdout, stderr } = await sennit.run(['open'], { env })
  expect(code).toBe(0)
  expect(stdout).toMatch(ADDRESS)
  expect(stderr).toMatch(/^.+, so Sennit is served to your browser instead\.\n$/)
  return stderr
}

test('open --browser prints its address, and keeps the lasting token off the command line', async ({ sennit }) => {
  const opened = defaultBrowser(sennit)
  const { stdout, stderr } = await sennit.run(['open', '--browser'], { env: { DISPLAY: ':none' } })
  const { origin, token } = await sennit.call('browser.access')
  expect({ stdout, stderr }).toEqual({ stdout: `${origin}/#token=${token}\n`, stderr: '' })
  expect(await opened()).toMatch(ADDRESS)
  expect(await opened()).not.toContain(token)
})

describe('open serves the browser and says why', () => {
  // macOS always has a display.
  if (process.platform === 'linux') {
    test('without a display', async ({ sennit }) => {
      expect(await reasonForBrowser(sennit, {})).toContain('There is no display')
    })
  }

  test.for([
    ['exit 1', 'Electron ended while starting (see '],
    ['echo "The SUID sandbox helper binary was found, but is not configured" >&2; kill -TRAP $$', 'sandbox does not'],
    ['echo "electron: error while loading shared libraries: libnss3.so: no file" >&2; exit 127', 'needs libnss3.so'],
  ])('when Electron does `%s`', async ([script, reason], { sennit }) => {
    const folder = join(sennit.root, 'electron')
    const binaries = ['electron', 'Electron.app/Contents/MacOS/Electron']
    writeFiles(folder, Object.fromEntries(binaries.map((name) => [name, `#!/bin/sh\n${script}\n`])))
    for (const name of binaries) chmodSync(join(folder, name), 0o755)
    expect(await reasonForBrowser(sennit, { DISPLAY: ':none', ELECTRON_OVERRIDE_DIST_PATH: folder })).toContain(reason)
  })

  test.for([
    ['failed', (_request, response) => response.writeHead(404).end()],
    ['hung', (_request, response) => response.writeHead(200).flushHeaders()],
  ])("when Electron's download has %s", async ([outcome, answer], { sennit }) => {
    const mirror = createServer(answer)
    await once(mirror.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void mirror.close())
    const reason = await reasonForBrowser(sennit, {
      DISPLAY: ':none',
      ELECTRON_OVERRIDE_DIST_PATH: join(sennit.root, 'nowhere'),
      ELECTRON_MIRROR: `http://127.0.0.1:${mirror.address().port}/`,
    })
    expect(reason).toContain(`Electron's download ${outcome}`)
  })
})
