import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { until } from '../../test/sandbox'
import { appPid, expect, test } from './fixtures'

test('sennit opens one app, which outlives the command and comes back when asked', async ({ sennit, screen }) => {
  expect(await sennit.run([], { env: { ELECTRON_RUN_AS_NODE: '1' } })).toEqual({ code: 0, stdout: '', stderr: '' })
  const pid = appPid(sennit)
  try {
    await screen.focus('Sennit$')
    await screen.press('ctrl+shift+w')
    await expect.poll(screen.windows).toBe(0)

    expect(await sennit.run(['open'])).toEqual({ code: 0, stdout: '', stderr: '' })
    await expect.poll(screen.windows).toBe(1)
    expect(appPid(sennit)).toBe(pid)
  } finally {
    process.kill(pid)
    await until(() => !existsSync(join('/proc', String(pid), 'fd/0')))
  }
})
