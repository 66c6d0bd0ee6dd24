import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { checkRun, startGitHub } from '../github/github'
import { has } from '../requirements'
import { until, writeFiles } from '../sandbox'
import { commit, lines, team } from '../team'
import { base, runIn, test, withPuppets } from './fixtures'

test('the radar and landing cover all machines, while origin moves and only the hub can reach it', async ({
  sennit,
  machine,
}) => {
  const { repo, origin, push } = team(sennit)
  const [one, two] = await Promise.all([machine('one'), machine('two')])
  const order = await withPuppets(sennit, [one, two], `[[repos]]\npath = "${repo}"\ncheck = "test ! -e broken"`)
  push({ 'news.txt': 'new\n' })
  const start = async (name, on) => (await sennit.call('session.create', { name, repo, on })).worktreePath
  const [a, b, c] = [one.seenHere(await start('a', 'one')), two.seenHere(await start('b', 'two')), await start('c')]
  expect(readFileSync(join(a, 'news.txt'), 'utf8')).toBe('new\n')
  expect(await one.ssh(`git -C "$SENNIT_HOME"/worktrees/*/a remote`)).toBe('')

  // Nobody asks, so only the agents' own saves can bring this to light.
  for (const [name, on] of [
    ['a', 'one'],
    ['b', 'two'],
  ])
    order[on](name, `report working; sed -i 3s/.*/${name}/ list.txt; report done`)
  const conflictsOf = async (name) =>
    (await sennit.call('worktree.list')).find(({ branch }) => branch === name).conflicts
  await until(async () => (await conflictsOf('a')).length > 0)
  writeFiles(c, { 'list.txt': lines({ 15: 'c' }) })
  expect(await sennit.call('conflict.list', { repo })).toEqual([
    { session: 'a', with: 'b', isBase: false, files: ['list.txt'] },
  ])
  expect((await runIn(two, order.two, 'b', 'sennit conflicts')).output).toMatch(/a +b +list.txt/)
  // What is uncommitted there stays out of the user's repository.
  expect(sennit.git(repo, 'fsck', '--unreachable', '--no-reflogs')).not.toContain('blob')

  push({ 'later.txt': 'later\n' })
  await sennit.cli('stop', 'b', 'c')
  await sennit.cli('land', 'a', 'c', '--commit', '--push')
  expect(sennit.git(origin, 'show', 'main:list.txt')).toBe(lines({ 2: 'a', 15: 'c' }).trim())
  expect(sennit.git(origin, 'log', '--format=%an', '-1', 'main', '--', 'list.txt')).toBe('Test')
  await sennit.reaches('a', ({ landing }) => landing?.state === 'landed')
  await sennit.reaches('b', ({ behind }) => behind > 0)
  await until(async () => (await conflictsOf('b')).some(({ worktreeId }) => worktreeId === null))

  writeFiles(b, { 'list.txt': lines(), broken: '' })
  await sennit.cli('update', 'b')
  expect(readFileSync(join(b, 'later.txt'), 'utf8')).toBe('later\n')
  expect((await sennit.run(['check', 'b'])).code).toBe(1)
  expect(await sennit.call('session.land', { sessions: ['b'], commit: true })).toMatchObject([
    { state: 'check-failed' },
  ])
  expect(await two.call('message.list', { session: 'b@local' })).toContainEqual(
    expect.objectContaining({ from: 'sennit', body: expect.stringContaining('check') }),
  )

  writeFileSync(join(a, 'more.txt'), 'more\n')
  await sennit.reaches('a', { landing: null })
  expect((await sennit.json('delete', '--landed', '-f')).map(({ name }) => name)).toEqual(['c'])
})

test("a copy has the user's ignore rules and commit hooks, and follows branches that are renamed", async ({
  sennit,
  repo,
  box,
}) => {
  writeFiles(sennit.home, { '.config/git/ignore': '.env\n' })
  writeFiles(repo, { '.env': 'SECRET=1\n' })
  writeFileSync(join(repo, '.git/hooks/pre-commit'), '#!/bin/sh\n! grep -l WIP *.txt\n', { mode: 0o755 })
  await withPuppets(sennit, [box], `[[repos]]\npath = "${repo}"\ncopy = [".env"]`)
  sennit.git(repo, 'branch', 'rel')
  await sennit.call('session.create', { name: 'old', repo, on: 'box', base: 'rel' })
  await sennit.cli('delete', 'old', '-f')
  sennit.git(repo, 'branch', '-m', 'rel', 'rel/1')
  const { worktreePath } = await sennit.call('session.create', { name: 'new', repo, on: 'box', base: 'rel/1' })
  await sennit.reaches('new', ({ pid }) => pid)
  const path = box.seenHere(worktreePath)
  expect(readFileSync(join(path, '.env'), 'utf8')).toBe('SECRET=1\n')
  expect((await sennit.run(['project', 'remove', repo])).stderr).toContain('still has sessions: new')

  await sennit.cli('stop', 'new')
  writeFiles(path, { 'work.txt': 'WIP\n' })
  expect((await sennit.run(['land', 'new', '--commit'])).code).toBe(1)
  writeFiles(path, { 'work.txt': 'ready\n' })
  await sennit.cli('land', 'new', '--commit')
  expect(sennit.git(repo, 'diff', '--name-only', 'main', 'rel/1')).toBe('work.txt')
})

test('a dispatch spreads a backlog, and agents on other machines use its tasks', async ({ sennit, repo, box }) => {
  const worker = `#!/bin/bash
report() { printf '\\033]7501;state=%s\\033\\\\' "$1"; }
report working
task=$(grep -o 'tasks/[a-z0-9-]*' <<<"$1" | head -1)
{ ls; sennit kb show "$task" | grep Title; } > "$SENNIT_SESSION_NAME.txt"
report done
exec sleep infinity
`
  for (const each of [sennit, box]) each.program('worker', worker)
  // The other machine has no table for it.
  sennit.config('default_agent = "worker"\n[agents.worker]\ncommand = "worker"')
  await box.add()
  const create = (slug, blockedBy) =>
    sennit.call('kb.create', { repo, type: 'task', slug: `tasks/${slug}`, title: `Title of ${slug}`, blockedBy })
  await Promise.all(['first', 'second'].map((slug) => create(slug)))
  await create('third', ['tasks/first', 'tasks/second'])
  await create('fourth', ['tasks/first', 'tasks/second'])

  expect((await sennit.run(['kb', 'dispatch', '--repo', repo, '--on', 'local,bax'])).stderr).toContain(
    'no machine called "bax"',
  )
  const { tasks } = await sennit.json('kb', 'dispatch', '--repo', repo, '--on', 'local,box', '--max', '2', '--land')
  expect(tasks.map(({ state }) => state)).toEqual(Array(4).fill('completed'))
  const sessions = await sennit.call('session.list')
  expect(sessions.filter(({ machine }) => machine === 'box').length).toBe(2)
  for (const { name, task } of sessions) {
    expect(task).toBe(`tasks/${name}`)
    expect(sennit.git(repo, 'show', `main:${name}.txt`)).toContain(`Title of ${name}`)
  }
  for (const name of ['third', 'fourth'])
    expect(sennit.git(repo, 'show', `main:${name}.txt`)).toMatch(/first.txt[^]*second.txt/)
})

base.runIf(has('machines') && has('gh'))(
  'the hub opens, follows and merges the pull request of a session elsewhere',
  async ({ sennit, repo, box }) => {
    const github = await startGitHub(sennit, repo)
    github.logIn()
    const order = await withPuppets(sennit, [box])
    const { worktreePath } = await sennit.call('session.create', { name: 'auth', repo, on: 'box' })
    order.box('auth', 'report idle')
    await runIn(box, order.box, 'auth', 'echo auth > auth.txt; sennit describe "Add auth"')

    await sennit.call('pr.publish', { session: 'auth', commit: true })
    const [pullRequest] = github.pullRequests
    expect(pullRequest).toMatchObject({ title: 'Add auth', headRefName: 'auth' })
    expect(sennit.git(github.bare, 'show', 'auth:auth.txt')).toBe('auth')

    pullRequest.checks = [checkRun('test', 'FAILURE')]
    await sennit.call('pr.list', { refresh: true })
    expect((await sennit.call('session.get', { session: 'auth' })).attention).toMatchObject({ kind: 'pull-request' })
    await sennit.cli('clear', 'auth')
    expect((await sennit.call('session.get', { session: 'auth' })).attention).toBeNull()

    // A teammate's push to the branch has to reach the other machine before more can be pushed.
    const clone = join(sennit.root, 'teammate')
    sennit.git(sennit.root, 'clone', '-q', '-b', 'auth', github.bare, clone)
    commit(sennit, clone, { 'theirs.txt': 'theirs\n' })
    sennit.git(clone, 'push', '-q')
    await sennit.call('pr.follow', { session: 'auth', on: true })
    await sennit.call('pr.list', { refresh: true })
    await until(() => readFileSync(join(box.seenHere(worktreePath), 'theirs.txt')))

    pullRequest.checks = [checkRun('test', 'SUCCESS')]
    await sennit.call('pr.get', { session: 'auth' })
    await sennit.call('pr.merge', { session: 'auth', anyway: true })
    await sennit.reaches('auth', ({ landing }) => landing?.state === 'landed')
    await until(async () => (await sennit.call('worktree.status', { worktree: 'auth' })).files.length === 0)
    github.stop()
  },
)
