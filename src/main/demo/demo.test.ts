import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'

test('the demo works for a newcomer: its agents ask, take answers, edit files and finish', async ({ sennit, repo }) => {
  rmSync(join(sennit.home, '.gitconfig'))
  const ownConfig = '# my notes\ndefault_agent = "shell" # for now\n'
  sennit.config(ownConfig)
  const [project, again] = await Promise.all([sennit.json('demo'), sennit.json('demo')])
  expect(again).toEqual(project)
  expect(project.path.startsWith(sennit.env.SENNIT_HOME)).toBe(true)
  expect(readFileSync(sennit.paths.config, 'utf8')).toMatch(/^# my notes\n.*# for now\n\n\[agents\.scripted-demo\]\n/)
  const sessions = await sennit.json('list')
  expect(sessions).toHaveLength(5)
  const file = (name, path) => join(sessions.find((session) => session.name === name).worktreePath, path)

  expect(await sennit.reaches('discount-codes', { status: 'waiting' })).toMatchObject({
    summary: 'Adding discount codes',
    attention: { kind: 'question', text: expect.stringContaining('two discount codes') },
  })
  await sennit.cli('type', 'discount-codes', '--no-newline', '\x1b[B\r')
  expect((await sennit.reaches('remove-legacy-tax', { status: 'waiting' })).attention.kind).toBe('permission')
  expect(existsSync(file('remove-legacy-tax', 'src/legacy-tax.js'))).toBe(true)
  await sennit.cli('type', 'remove-legacy-tax', '--no-newline', '1')

  await sennit.cli('new', 'elsewhere', '--repo', repo, '--agent', 'scripted-demo', '--prompt', sessions[4].prompt)
  expect(await sennit.cli('wait', 'elsewhere')).toContain('only a script')

  const replies = await sennit.cli('wait', ...sessions.map(({ name }) => name), '--status', 'done')
  expect(replies).toMatch(/nearest cent, and 2 of 2 tests pass[^]*express orders: 5 of 5 tests pass/)
  expect(readFileSync(file('discount-codes', 'src/discounts.js'), 'utf8')).toContain('a + b')
  expect(existsSync(file('remove-legacy-tax', 'src/legacy-tax.js'))).toBe(false)
  expect(await sennit.cli('logs', 'fix-rounding')).toMatch(/Scripted demo agent[^]*✗ tax rounds[^]*✓ tax rounds/)
  expect(sennit.git(project.path, 'status', '--porcelain')).toBe('')

  await sennit.cli('type', 'fix-rounding', 'Now rewrite it in Rust')
  expect(await sennit.cli('wait', 'fix-rounding')).toContain('only a script')
  await sennit.cli('demo')
  expect(await sennit.json('list', '--repo', project.name)).toHaveLength(5)
})

test('the demo starts again after its sessions are deleted, and can be removed without a trace', async ({ sennit }) => {
  const ownConfig = '# my notes\ndefault_agent = "shell"\n'
  sennit.config(ownConfig)
  const { path } = await sennit.call('demo.start')
  await sennit.call('session.delete', { sessions: (await sennit.call('session.list')).map(({ id }) => id) })
  await sennit.call('demo.start')
  expect(await sennit.call('session.list')).toHaveLength(5)
  await sennit.call('demo.remove')
  expect(await sennit.call('state.get')).toMatchObject({ projects: [], worktrees: [], sessions: [] })
  expect([await sennit.call('trash.list'), existsSync(path)]).toEqual([[], false])
  expect(readFileSync(sennit.paths.config, 'utf8')).toBe(ownConfig)
})
