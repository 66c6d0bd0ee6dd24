import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../test/kb'
import { addPuppet } from '../../../test/puppet'
import { until, writeFiles } from '../../../test/sandbox'

test('documents keep what people wrote, link both ways, and refuse a cycle', async ({ sennit, repo, kb }) => {
  const written =
    '\uFEFF---\r\n# mine\r\nTitle: 1.10\r\nStatus: Active # why\r\nassigned_to: ann\r\nodd: {a: b}\r\nblocked_by: tasks/api-1\r\n---\r\nSee [[specs/oauth]], not `[[x]]`.\r\n- [ ] one\r\n- [ ] two\r\n'
  expect((await kb.run('create', 'task', '--title', 'Rotate keys', '--tags', 'auth,api')).stdout).toBe('tasks/api-1\n')
  await kb.run('create', 'spec', '--title', 'OAuth', '--body', 'Refreshing tokens with PKCE')
  writeFiles(kb.folder, { 'tasks/api-7.md': written, 'tasks/bad.md': '---\ntitle: a: b\n---\n' })
  expect(await kb.call('show', { slug: 'Tasks/API-7' })).toMatchObject({
    title: '1.10',
    status: 'active',
    assignee: 'ann',
    openBlockers: ['tasks/api-1'],
  })
  expect((await kb.run('list')).stderr).toMatch(/tasks\/bad.md: Line 2 is not valid YAML/)
  expect((await kb.run('set', 'tasks/api-1', 'blocked_by=tasks/api-7')).stderr).toContain(
    'tasks/api-1 → tasks/api-7 → tasks/api-1',
  )

  await kb.run('set', 'tasks/api-7', 'status=blocked', 'assignee=bo')
  await kb.run('check', 'tasks/api-7', '2')
  await kb.run('mv', 'specs/oauth', 'specs/login')
  await kb.run('set', 'tasks/api-1', 'status=Done')
  const expected = written
    .replace('Active', 'backlog')
    .replace('ann', 'bo')
    .replace('[ ] two', '[x] two')
    .replace('oauth', 'login')
  expect(readFileSync(join(kb.folder, 'tasks/api-7.md'), 'utf8')).toBe(expected)
  await kb.run('progress', 'tasks/api-7', 'Half way')
  sennit.git(repo, 'commit', '--allow-empty', '-qm', 'Start on [[specs/login]]')
  expect((await kb.run('show', 'specs/login')).stdout).toMatch(/Backlinks: tasks\/api-7[^]*Start on/)
  expect((await kb.call('search', { query: 'token refresh "OR' })).length).toBe(0)
  expect(await kb.call('search', { query: 'token refresh' })).toMatchObject([{ slug: 'specs/login' }])
  expect((await kb.run('board', '--titles')).stdout).toMatch(/BACKLOG \(1\) +COMPLETED \(1\)[^]*Rotate keys/)
  await kb.run('rm', 'tasks/api-7')
  expect(await kb.task('Next')).toBe('tasks/api-8')
  expect(sennit.git(repo, 'status', '--porcelain')).toBe('')
})

test('a slug that is odd, or differs only in case from what exists, is refused', async ({ kb }) => {
  await kb.task('Rotate keys')
  await kb.call('create', { type: 'spec', title: 'Login' })
  for (const slug of ['../out', '.git/x', 'Specs/other', 'TASKS/api-1', 'specs/x/', 'specs//x'])
    await expect(kb.task('x', { slug }), slug).rejects.toThrow()
})

test('a context bundle stays within its budget, and names what it leaves out', async ({ kb }) => {
  writeFiles(kb.folder, { 'context/immutable/big.md': 'é word '.repeat(5000) })
  await until(async () => (await kb.call('list', { path: 'context/immutable/big' })).documents.length === 1)
  const bundle = await kb.call('context', { tokenBudget: 500 })
  expect(bundle.omitted).toContain('context/immutable/big')
  expect(Buffer.byteLength(bundle.text)).toBeLessThanOrEqual(1500)
  expect(bundle.text).toMatch(/left out.*context\/immutable\/big/)
})

test("a document's history follows its moves, and holds nothing of one that resembles it", async ({ kb }) => {
  const alike = { body: '- [ ] The same steps as in every task\n'.repeat(10) }
  const versions = async (slug) => (await kb.call('log', { slug })).map(({ version }) => version)
  const first = await kb.task('First', alike)
  const [original] = await versions(first)
  const second = await kb.task('Second', alike)
  expect(await versions(second)).toHaveLength(1)

  const shortName = second.replace('tasks/', '')
  expect(await versions(shortName)).toEqual(await versions(second))
  expect(await kb.call('create', { type: 'note', title: 'Child', parent: shortName })).toMatchObject({ parent: second })
  await kb.call('create', { type: 'note', title: 'Namesake', slug: shortName })
  await kb.call('remove', { slug: shortName })
  const [version] = await versions(shortName)
  expect(await kb.call('revert', { slug: shortName, version })).toMatchObject({ slug: shortName, title: 'Namesake' })

  await kb.call('move', { slug: first, to: 'tasks/moved' })
  await versions('tasks/moved')
  await kb.call('move', { slug: 'tasks/moved', to: 'tasks/again' })
  expect(await versions('tasks/again')).toEqual([expect.any(String), expect.any(String), original])

  await kb.call('remove', { slug: second })
  expect(await versions(await kb.task('Third', alike))).toHaveLength(1)
  expect(await versions(second)).toHaveLength(1)
})

test('outside edits are followed, and neither a lost index nor a lost folder loses anything', async ({
  sennit,
  repo,
  kb,
}) => {
  const [first, second] = [await kb.task('First'), await kb.task('Second')]
  const { seq } = await sennit.call('state.get')
  const events = kb.run('events', '--path', 'tasks/', '--count', '1', '--since', String(seq))
  writeFiles(kb.folder, {
    [`${second}.md`]: readFileSync(join(kb.folder, `${second}.md`), 'utf8').replace('medium', 'critical'),
  })
  expect(JSON.parse((await events).stdout)).toMatchObject({
    type: 'document:updated',
    slug: second,
    changes: { priority: { old: 'medium', new: 'critical' } },
  })
  expect(await kb.call('ready', { limit: 5 })).toMatchObject([{ slug: second, score: 400 }, { slug: first }])
  await kb.run('assign', second, 'one')
  expect(await kb.run('assign', second, 'two')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('held by one'),
  })
  await kb.run('unassign', second)
  expect(await kb.call('ready')).toMatchObject([{ slug: first }])
  await kb.run('progress', second, 'An edit ends its rest')
  expect((await kb.call('log', { slug: second })).length).toBeGreaterThan(0)

  await sennit.cli('engine', 'stop', '-f')
  rmSync(join(sennit.paths.home, 'kb-index'), { recursive: true })
  expect(await kb.call('search', { query: 'rest' })).toMatchObject([{ slug: second }])
  sennit.git(repo, 'clean', '-xdff')
  expect((await kb.run('list')).stderr).toContain('has vanished')
  expect((await kb.run('init')).stderr).toContain('Restored')
  expect(await kb.call('ready', { limit: 5 })).toMatchObject([{ slug: second }, { slug: first }])
})

test('eight workers in the dispatch loop do each of 200 tasks once, never before its blockers', async ({
  sennit,
  repo,
  kb,
}) => {
  const blockersOf = (n) =>
    [n - 9, n - 17].filter((other) => other > 0 && n % 3 > 0).map((other) => `tasks/api-${other}`)
  const files = Array.from({ length: 200 }, (_, index) => [
    `tasks/api-${index + 1}.md`,
    `---\npriority: ${['low', 'high'][index % 2]}\nblocked_by: [${blockersOf(index + 1).join(', ')}]\n---\n`,
  ])
  writeFiles(kb.folder, Object.fromEntries(files))
  await until(async () => (await kb.call('list', { type: 'task' })).documents.length === 200)
  const done = []
  async function work(agent) {
    const client = await sennit.connect()
    const call = (name, input) => client.call(`kb.${name}`, { repo, ...input })
    for (let [task] = await call('ready'); task; [task] = await call('ready')) {
      const { slug } = task
      if (!(await call('assign', { slug, agent }).catch((error) => expect(error.code).toBe('conflict') && null)))
        continue
      done.push(slug)
      await call('update', { slug, fields: { status: 'completed' } })
      await call('assign', { slug, release: true })
    }
  }
  await Promise.all(Array.from({ length: 8 }, (_, n) => work(`worker-${n}`)))
  expect([done.length, new Set(done).size]).toEqual([200, 200])
  for (const [position, slug] of done.entries())
    expect(done.slice(0, position)).toEqual(expect.arrayContaining(blockersOf(Number(slug.split('-')[1]))))
})

test('dispatch goes in dependency order, waits for review, and does not repeat a failure', async ({
  sennit,
  repo,
  kb,
}) => {
  const order = addPuppet(sennit)
  const [one, broken] = [await kb.task('One'), await kb.task('Broken', { priority: 'low' })]
  const three = await kb.task('Three', { blockedBy: [one] })
  order(
    'api-1',
    `report working; echo a > a; git add a; git commit -qm a; sennit kb set ${one} status=completed; report done`,
  )
  order('api-2', 'exit 3')
  order('api-3', 'report working; test -e a && echo b > b; report done')
  const dispatching = kb.run('dispatch', '--max', '1')
  const statusOf = async (slug) => (await kb.call('show', { slug })).status
  await until(async () => (await sennit.call('dispatch.list'))[0].tasks[1].state === 'failed')
  expect([await statusOf(one), await statusOf(three)]).toEqual(['review', 'backlog'])
  expect(await sennit.reaches('api-1', { task: one })).toMatchObject({ prompt: expect.stringContaining(`[[${one}]]`) })

  sennit.git(repo, 'merge', '-q', '--squash', 'api-1')
  sennit.git(repo, 'commit', '-qm', 'Squashed')
  expect(await dispatching).toMatchObject({ code: 1, stderr: expect.stringContaining('Exited with code 3') })
  expect([await statusOf(one), await statusOf(three)]).toEqual(['completed', 'review'])
  expect(await sennit.call('session.list')).toHaveLength(3)
  await expect(sennit.call('session.create', { repo, task: broken })).rejects.toThrow(/held by api-2/)
  await sennit.cli('delete', 'api-2', '-f')
  await until(async () => (await statusOf(broken)) === 'backlog')
  await expect(sennit.call('session.create', { repo, task: broken, base: 'nowhere' })).rejects.toThrow(/no branch/)
  expect(await kb.call('show', { slug: broken })).toMatchObject({ assignee: null, status: 'backlog' })

  // The run has a failed task and one in review, which the next engine looks at again.
  await sennit.call('session.delete', { sessions: ['api-1', 'api-3'] })
  await until(async () => !(await kb.call('show', { slug: three })).assignee)
  await sennit.call('project.remove', { repo })
  await sennit.cli('engine', 'restart')
  expect.soft(await sennit.json('project', 'list')).toEqual([])
  expect(await sennit.call('dispatch.list')).toEqual([])
  await sennit.call('trash.restore', { entry: 'api-3' })
  const { worktreePath } = await sennit.call('session.get', { session: 'api-3' })
  sennit.git(worktreePath, 'add', 'b')
  sennit.git(worktreePath, 'commit', '-qm', 'b')
  sennit.git(repo, 'merge', '-q', 'api-3')
  await until(async () => (await statusOf(three)) === 'completed')
})

test('two clones push and pull with nothing lost, and are shown what clashes', async ({ sennit, kb }) => {
  const remote = join(sennit.root, 'remote.git')
  sennit.git(sennit.root, 'init', '-q', '--bare', remote)
  const other = sennit.repo('elsewhere/api')
  const there = (...args) => sennit.run(['kb', ...args], { cwd: other })
  const shared = await kb.task('Shared', { body: 'one\ntwo' })
  expect((await kb.run('push')).stderr).toContain('no remote yet')
  await kb.run('push', remote)
  expect((await there('pull', remote)).code).toBe(0)

  await kb.run('set', shared, 'status=active', 'tags=a')
  await kb.run('progress', shared, 'from here')
  await kb.task('Ours')
  await there('set', shared, 'priority=high', 'tags=b')
  await there('progress', shared, 'from there')
  await there('create', 'task', '--title', 'Theirs', '--slug', 'tasks/api-2')
  await there('create', 'note', '--title', 'Pointer', '--body', '[[tasks/api-2]]')
  await kb.run('push')
  expect((await there('push')).stderr).toContain('kb pull')
  expect(await there('pull')).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Both sides had made tasks\/api-2. Yours is now \S+-3/),
  })
  await there('push')
  await kb.run('pull')
  expect(await kb.call('show', { slug: shared })).toMatchObject({
    status: 'active',
    priority: 'high',
    tags: ['b', 'a'],
    body: expect.stringMatching(/from there[^]*from here/),
  })
  const [pointed] = (await kb.call('show', { slug: 'notes/pointer' })).links
  expect([
    (await kb.call('show', { slug: pointed })).title,
    (await kb.call('show', { slug: 'tasks/api-2' })).title,
  ]).toEqual(['Theirs', 'Ours'])

  await there('set', shared, 'title=Left')
  await there('push')
  await kb.run('set', shared, 'title=Right')
  expect(await kb.run('pull')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('title is "Right" here and "Left" there'),
  })
  expect((await kb.call('show', { slug: shared })).body).toContain('"Left" there')
})

test('import takes GitKB and Backlog.md folders, and leaves them alone', async ({ sennit, kb }) => {
  const task =
    '---\nid: TASK-2\ntitle: Second\nstatus: In Progress\nassignee: []\nlabels:\n  - ui\ndependencies:\n  - TASK-1\n---\n- [ ] #1 Works\n'
  writeFiles(sennit.root, {
    'b/backlog/config.yml': '',
    'b/backlog/tasks/task-2 - Second.md': task,
    'b/backlog/completed/task-1 - First.md': '---\nid: TASK-1\nstatus: Done\n---\n',
    'g/.kb/store/documents/context/immutable/architecture.md': '# Layers\n',
    'g/.kb/store/documents/tasks/task-2.md': 'other',
  })
  expect((await kb.run('import', join(sennit.root, 'b'))).stderr).toContain('Imported 2')
  expect(await kb.call('ready')).toMatchObject([
    { slug: 'tasks/task-2', status: 'active', tags: ['ui'], blockedBy: ['tasks/task-1'] },
  ])
  expect((await kb.run('import', join(sennit.root, 'g/.kb'))).stderr).toMatch(/already exists[^]*Imported 1/)
  expect(readFileSync(join(sennit.root, 'b/backlog/tasks/task-2 - Second.md'), 'utf8')).toBe(task)
  expect(existsSync(join(kb.folder, 'config.yml'))).toBe(false)
})

test('mistakes made in an editor are named, and keep their tasks out of the queue', async ({ kb }) => {
  writeFiles(kb.folder, {
    'tasks/a.md': '---\nblocked_by: tasks/b\n---\n',
    'tasks/b.md': '---\nblocked_by: tasks/a\npriority: urgent\n---\n',
    'tasks/empty.md': '',
  })
  await until(async () => (await kb.call('list', { type: 'task' })).documents.length === 3)
  expect((await kb.call('status')).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('"urgent" counts as medium'),
    expect.stringContaining('tasks/a → tasks/b → tasks/a'),
  ])
  expect(await kb.call('ready')).toEqual([])
  expect((await kb.call('context')).text).toContain('Claim a task before')
})

test('a folder that is put back from a copy is followed', async ({ sennit, kb }) => {
  for (const title of ['One', 'Two', 'Three']) await kb.task(title)
  const copy = join(sennit.root, 'copy')
  const gone = await kb.task('Gone')
  cpSync(kb.folder, copy, { recursive: true })
  const { seq } = await sennit.call('state.get')
  rmSync(kb.folder, { recursive: true })
  await sennit.cli('events', '--since', String(seq), '--filter', 'kb:changed', '--count', '1')
  rmSync(join(copy, `${gone}.md`))
  cpSync(copy, kb.folder, { recursive: true })
  expect((await kb.call('list', { type: 'task' })).documents).toHaveLength(3)
  expect(await kb.task('Next')).not.toBe(gone)
})

test('a file that cannot be read neither stops a pull nor is damaged by it', async ({ sennit, kb }) => {
  const [remote, other] = [join(sennit.root, 'remote.git'), sennit.repo('other')]
  sennit.git(sennit.root, 'init', '-q', '--bare', remote)
  const files = { 'latin.md': Buffer.from('café', 'latin1'), 'wide.md': Buffer.from('wide', 'utf16le') }
  writeFiles(kb.folder, files)
  await until(async () => (await kb.call('status')).problems.length === 2)
  await kb.call('push', { remote })
  await sennit.call('kb.pull', { repo: other, remote })
  for (const [name, bytes] of Object.entries(files))
    expect(readFileSync(join(other, '.sennit/kb', name))).toEqual(bytes)
})

test('a task follows its session through a restore, a merge in mid-turn and a deleted branch', async ({
  sennit,
  repo,
  kb,
}) => {
  const order = addPuppet(sennit)
  const [one, two] = [await kb.task('One'), await kb.task('Two')]
  const becomes = (slug, fields) =>
    until(async () => (expect(await kb.call('show', { slug })).toMatchObject(fields), true))
  for (const [name, task] of Object.entries({ one, two })) {
    order(name, `report working; touch ${name}; git add .; git commit -qm ${name}; report done`)
    await sennit.call('session.create', { name, repo, task })
    await becomes(task, { status: 'review' })
  }
  order('one', 'report working')
  await becomes(one, { status: 'active' })
  sennit.git(repo, 'merge', '-q', 'one')
  order('one', 'report done')
  await becomes(one, { status: 'completed' })

  await sennit.cli('delete', 'two', '-f')
  await becomes(two, { assignee: null })
  await sennit.cli('restore', 'two')
  await becomes(two, { assignee: 'two' })
  await sennit.cli('delete', 'two', '-f')
  const tip = sennit.git(repo, 'rev-parse', 'two')
  sennit.git(repo, 'branch', '-D', 'two')
  sennit.git(repo, 'merge', '-q', '--no-edit', tip)
  await becomes(two, { status: 'completed' })
})

test('the first documents make the knowledge base, and reading makes none', async ({ sennit, repo }) => {
  for (const name of ['kb.list', 'kb.ready', 'kb.context'])
    await expect(sennit.call(name, { repo }), name).rejects.toThrow('has no knowledge base')
  expect(existsSync(join(repo, '.sennit/kb'))).toBe(false)

  const made = await Promise.all(['One', 'Two'].map((title) => sennit.call('kb.create', { repo, type: 'task', title })))
  expect(made.map(({ slug }) => slug)).toEqual(expect.arrayContaining(['tasks/api-1', 'tasks/api-2']))
  expect(existsSync(join(repo, '.sennit/kb/AGENTS.md'))).toBe(true)
  expect(sennit.git(repo, 'status', '--porcelain')).toBe('')
})
