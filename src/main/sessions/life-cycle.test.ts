import { renameSync } from 'node:fs'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { addPuppet, isAlive } from '../../../test/puppet'
import { until } from '../../../test/sandbox'
import { columnOf } from '../../shared/session'

test('any program that reports its state moves across the board', async ({ sennit, repo }) => {
  const order = addPuppet(sennit)
  await sennit.call('session.create', { name: 'a', repo, prompt: 'go' })
  const after = (command, expected) => (order('a', command), sennit.reaches('a', expected))

  expect(columnOf(await after('report working "" "Reading"', { activity: 'Reading' }))).toBe('running')
  const waiting = await after('report blocked permission "Run it?"', { status: 'waiting' })
  expect(waiting.attention).toMatchObject({ kind: 'permission', text: 'Run it?' })
  await expect(sennit.call('session.type', { session: 'a', text: 'hey' })).rejects.toThrow(/Enter alone/)
  expect(columnOf(await after('report idle', { status: 'idle', activity: 'Denied' }))).toBe('idle')

  await sennit.call('session.type', { session: 'a', text: 'again' })
  const waited = sennit.call('session.wait', { sessions: ['a'] })
  order('a', `report working; report done "" "${'long '.repeat(100)}reply"`)
  expect((await waited)[0].lastReply).toMatch(/reply$/)
  order('a', 'report idle; echo "still done"')
  await sennit.shows('a', 'still done')
  expect(columnOf(await sennit.call('session.get', { session: 'a' }))).toBe('done')
  expect(columnOf((await sennit.call('session.clear', { sessions: ['a'] }))[0])).toBe('idle')

  expect(columnOf(await after('report working; report error', (session) => session.attention))).toBe('attention')
  const crashed = await after('echo "last words"; kill -9 $$', { status: 'stopped', exitCode: 137 })
  expect(crashed.attention).toMatchObject({ text: 'Killed by SIGKILL', detail: expect.stringContaining('last words') })
})

test('a program that reports nothing is running while it prints, and done after a clean exit', async ({
  sennit,
  repo,
}) => {
  await sennit.call('session.create', {
    name: 'a',
    repo,
    agent: 'shell',
    prompt: 'until [ -e enough ]; do echo tick; sleep .1; done',
  })
  await sennit.shows('a', /tick\ntick/)
  const { worktreePath } = await sennit.reaches('a', { status: 'running' })
  renameSync(`${worktreePath}/README.md`, `${worktreePath}/enough`)
  await sennit.reaches('a', { status: 'idle' })
  const killedAtADialog = `sh -c 'printf "\\033]7501;state=blocked\\007"; read key; kill -9 $$'`
  await sennit.call('session.type', { session: 'a', text: killedAtADialog })
  await sennit.reaches('a', { status: 'waiting' })
  await sennit.call('session.type', { session: 'a', text: '\r', submit: false })
  await sennit.reaches('a', { status: 'idle', attention: null })
  await sennit.call('session.type', { session: 'a', text: 'exit 0' })
  expect(columnOf(await sennit.reaches('a', { status: 'stopped', exitCode: 0 }))).toBe('done')
})

test('stop ends children and tabs, and a resume right after it is not undone by the old exit', async ({
  sennit,
  repo,
}) => {
  const order = addPuppet(sennit)
  const first = await sennit.call('session.create', { name: 'a', repo })
  order('a', '[ "$1" = resumed ] || { nohup sleep 1000 >/dev/null 2>&1 & echo "child $!."; }')
  const child = Number(/child (\d+)\./.exec(await sennit.shows('a', /child \d+\./))[1])
  await sennit.call('tab.open', { session: 'a' })

  const client = await sennit.connect()
  const [stopped, resumed] = await Promise.all(
    ['session.stop', 'session.resume'].map((name) => client.call(name, { session: 'a' })),
  )
  expect(stopped).toMatchObject({ status: 'stopped', attention: null, tabs: [] })
  expect(columnOf(stopped)).toBe('idle')
  await until(() => !isAlive(first.pid) && !isAlive(child))
  await sennit.shows('a', 'started: resumed')
  await sennit.reaches('a', { status: 'idle', pid: resumed.pid })

  await sennit.call('session.stop', { session: 'a' })
  renameSync(first.worktreePath, `${first.worktreePath}-moved`)
  await expect(sennit.call('session.resume', { session: 'a' })).rejects.toThrow(/missing/)
})
