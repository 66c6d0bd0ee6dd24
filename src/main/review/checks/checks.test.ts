import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../../test/fixtures'
import { commitIn, stoppedWith } from '../../../../test/landing'
import { addPuppet } from '../../../../test/puppet'
import { until, writeFiles } from '../../../../test/sandbox'
import { sessionWithTurns } from '../../../../test/turns'

const project = (repo, keys) => `[[repos]]\npath = "${repo}"\n${keys}`
const stateOf = async (sennit, session) => (await sennit.call('session.get', { session })).check?.state ?? null
const becomes = (sennit, session, state) => expect.poll(() => stateOf(sennit, session), { timeout: 20_000 }).toBe(state)

test('a check sees uncommitted work, touches nothing, and shows until the files change', async ({ sennit }) => {
  const repo = sennit.repo('api', { 'old.txt': '', 'was-folder/a': '', result: 'bad' })
  const check =
    'test ! -e old.txt; git ls-files | grep -qx was-folder; test -e ready; touch built; cat result; grep -q good result'
  addPuppet(sennit, project(repo, `check = "${check}"\nsetup = "touch ready"`))
  const { worktreePath: path } = await sennit.call('session.create', { name: 'a', repo })
  await sennit.shows('a', 'started')
  for (const name of ['old.txt', 'was-folder', 'ready']) rmSync(join(path, name), { recursive: true })
  symlinkSync('result', join(path, 'was-folder'))
  const main = sennit.git(repo, 'rev-parse', 'main')

  expect(await sennit.run(['check', 'a'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/bad\na: The check failed/),
  })
  expect(await stateOf(sennit, 'a')).toBe('failed')
  writeFiles(path, { result: 'good' })
  await becomes(sennit, 'a', null)
  expect((await sennit.run(['check', 'a'])).code).toBe(0)
  expect(existsSync(join(path, 'built'))).toBe(false)
  expect([sennit.git(repo, 'rev-parse', 'main'), sennit.git(path, 'rev-parse', 'HEAD')]).toEqual([main, main])
  expect(readdirSync(sennit.paths.landing)).toEqual([])

  await sennit.cli('commit', 'a', 'The same files')
  await sennit.cli('engine', 'restart')
  expect(await stateOf(sennit, 'a')).toBe('passed')
  writeFiles(path, { more: '' })
  await becomes(sennit, 'a', null)
})

test('the check comes from the base, and a project without one says so', async ({ sennit, repo }) => {
  addPuppet(sennit)
  await stoppedWith(sennit, repo, 'a', { 'sennit.toml': 'check = "true"' })
  expect(await sennit.run(['check', 'a'])).toMatchObject({ code: 1, stderr: expect.stringContaining('has no check') })
  commitIn(sennit, repo, 'Check', { 'sennit.toml': 'check = "false"' })
  await expect(sennit.call('check.run', { session: 'a' })).rejects.toThrow('has not been approved')
  await sennit.cli('project', 'trust', repo, '-f')
  expect(await sennit.call('check.run', { session: 'a' })).toMatchObject({ state: 'failed' })
  commitIn(sennit, repo, 'Another check', { 'sennit.toml': 'check = "exit 2"' })
  await becomes(sennit, 'a', null)
  await sennit.cli('project', 'trust', repo, '-f')
  expect(await sennit.call('check.run', { session: 'a' })).toMatchObject({ state: 'failed' })
  await sennit.call('project.configure', { repo, set: { check: 'true' } })
  await becomes(sennit, 'a', null)
})

test('an edit, a cancel or a crash during a check leaves no result and no checkout', async ({ sennit, repo }) => {
  const started = join(sennit.root, 'started')
  addPuppet(sennit, project(repo, `check = "echo $SENNIT_PORT >> ${started}; sleep 600"`))
  const { worktreePath: path } = await stoppedWith(sennit, repo, 'a', { a: '1' })
  async function begin() {
    rmSync(started, { force: true })
    const ended = sennit.run(['check', 'a'])
    await until(() => existsSync(started))
    return { ended }
  }
  const edited = await begin()
  const again = sennit.call('check.run', { session: 'a' }).catch((error) => error.message)
  const [{ port }] = (await sennit.call('worktree.list')).filter(({ name }) => name === 'a')
  expect(readFileSync(started, 'utf8')).not.toContain(String(port))
  expect(await stateOf(sennit, 'a')).toBe('running')
  writeFiles(path, { a: '2' })
  expect(await edited.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('changed during the check') })
  expect(await again).toContain('changed during the check')

  const cancelled = await begin()
  await sennit.cli('check', 'a', '--cancel')
  expect((await cancelled.ended).code).toBe(1)
  expect(await stateOf(sennit, 'a')).toBe(null)

  const cutOff = await begin()
  process.kill((await sennit.call('engine.status')).pid, 'SIGKILL')
  await cutOff.ended
  await becomes(sennit, 'a', null)
  await until(
    () => readdirSync(sennit.paths.landing).length === 0 && !sennit.git(repo, 'worktree', 'list').includes('landing'),
  )
})

test('edits and commits in a submodule are checked too', async ({ sennit, repo }) => {
  const lib = sennit.repo('lib', { one: 'old', two: 'old' })
  sennit.git(sennit.home, 'config', '--global', 'protocol.file.allow', 'always')
  sennit.git(repo, 'submodule', 'add', '-q', lib, 'lib')
  sennit.git(repo, 'commit', '-qm', 'Add lib')
  addPuppet(sennit, project(repo, 'check = "cat lib/one lib/two"'))
  const { worktreePath: path } = await sennit.call('session.create', { name: 'a', repo })
  await sennit.shows('a', 'started')
  commitIn(sennit, join(path, 'lib'), 'One', { one: 'committed,' })
  writeFiles(path, { 'lib/two': 'edited' })
  expect((await sennit.call('check.run', { session: 'a' })).output).toContain('committed,edited')
})

test('a check after each turn goes back to the agent a bounded number of times', async ({ sennit, repo }) => {
  const order = addPuppet(
    sennit,
    project(repo, 'check = "cat n; grep -q 9 n"\ncheck_after_turn = true\ncheck_retries = 2'),
  )
  const a = await sessionWithTurns(sennit, order, { name: 'a', repo })
  const sentTo = async (to) =>
    (await sennit.call('message.list', {})).filter((each) => each.to === to).map(({ body }) => body)
  const inbox = async () => (await sennit.call('message.read', { all: true })).map(({ body }) => body)
  for (const count of [1, 2]) {
    await a.turn(async () => {
      writeFiles(a.path, { n: `wrong ${count}` })
      if (count === 2) await sennit.run(['check', 'a'])
    })
    await expect.poll(() => sentTo('a'), { timeout: 20_000 }).toHaveLength(count)
  }
  expect((await sentTo('a')).join()).toMatch(/wrong 2\nPut that right. This is try 2 of 2/)
  await a.turn(() => writeFiles(a.path, { n: 'wrong 3' }))
  await expect.poll(inbox, { timeout: 20_000 }).toEqual([expect.stringContaining('still fails')])
  expect(await sentTo('a')).toHaveLength(2)
  await a.turn(() => writeFiles(a.path, { n: '9' }))
  await becomes(sennit, 'a', 'passed')
})
