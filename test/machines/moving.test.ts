import { chmodSync, existsSync, readFileSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { until, writeFiles } from '../sandbox'
import { commit } from '../team'
import { runIn, test, withPuppets } from './fixtures'

test('a session moves there and back with all its work, and stays if its copy cannot start', async ({
  sennit,
  box,
}) => {
  const repo = sennit.repo('api', { 'a.txt': 'a\n', 'mine.txt': '', 'gone.txt': '', '.gitignore': '.env\nbuilt\n' })
  writeFiles(repo, { '.env': 'FROM=main\n' })
  const order = await withPuppets(
    sennit,
    [box],
    `[[repos]]\npath = "${repo}"\ncopy = [".env"]\nsetup = "while [ -e ~/slow ]; do sleep 0.1; done; test ! -e ~/no-room && touch built"`,
  )
  const { slug } = await sennit.call('kb.create', { repo, type: 'task', title: 'Add tokens' })
  const original = await sennit.call('session.create', { name: 'auth', repo, task: slug, permissions: 'bypass' })
  await runIn(
    sennit,
    order.local,
    'auth',
    'report idle; [ -e ~/once ] || { touch ~/once; sennit new child --background; }',
  )
  const path = original.worktreePath
  let head = commit(sennit, path, { 'committed.txt': 'c\n' })
  writeFiles(path, { 'a.txt': 'staged\n' })
  sennit.git(path, 'add', 'a.txt')
  writeFiles(path, { 'a.txt': 'edited\r\n', '@new dir/run.sh': 'true\n', '.env': 'FROM=agent\n' })
  writeFiles(path, { 'mine.txt': 'hidden\n', 'disk.img': Buffer.alloc(9_000_000) })
  sennit.git(path, 'update-index', '--skip-worktree', 'mine.txt')
  chmodSync(join(path, '@new dir/run.sh'), 0o755)
  symlinkSync('/etc/hostname', join(path, 'link'))
  rmSync(join(path, 'gone.txt'))
  await sennit.call('notes.write', { worktree: 'auth', text: 'The plan' })
  const status = sennit.git(path, 'status', '--porcelain')

  async function expectAllOfIt(on, moved) {
    const here = on === box ? box.seenHere(moved.worktreePath) : moved.worktreePath
    const git = (...args) =>
      on === box ? box.ssh(`git -C ${moved.worktreePath} ${args.join(' ')}`) : sennit.git(here, ...args).trim()
    expect([await git('rev-parse', 'HEAD'), await git('status', '--porcelain'), await git('show', ':a.txt')]).toEqual([
      head,
      status.trim(),
      'staged',
    ])
    expect(['a.txt', '.env'].map((file) => readFileSync(join(here, file), 'utf8'))).toEqual([
      'edited\r\n',
      'FROM=agent\n',
    ])
    expect([statSync(join(here, '@new dir/run.sh')).mode & 0o100, readlinkSync(join(here, 'link'))]).toEqual([
      0o100,
      '/etc/hostname',
    ])
    expect(existsSync(join(here, 'built'))).toBe(true)
    expect(await sennit.call('session.get', { session: 'auth' })).toMatchObject({
      id: moved.id,
      branch: 'auth',
      task: slug,
    })
    expect((await sennit.call('session.get', { session: 'child' })).parent).toBe(moved.id)
    expect((await sennit.call('notes.get', { worktree: 'auth' })).text).toBe('The plan')
    expect(await sennit.call('kb.show', { repo, slug })).toMatchObject({ assignee: 'auth' })
    expect((await sennit.call('message.list', { session: 'auth' })).map(({ body }) => body)).toContain('Not read yet')
  }

  writeFiles(box.home, { 'no-room': '' })
  const failed = await sennit.run(['move', 'auth', '--to', 'box'])
  expect(failed.stderr).toMatch(/auth was not moved. The copy did not start[^]*auth@local is where it was/)
  await sennit.reaches('auth', ({ id, pid }) => id === original.id && pid)
  await sennit.call('message.send', { to: 'auth', body: 'Not read yet', quiet: true })
  await expectAllOfIt(sennit, original)

  rmSync(join(box.home, 'no-room'))

  // The hub dies while both exist.
  writeFiles(box.home, { slow: '' })
  const cutShort = sennit.run(['move', 'auth', '--to', 'box'])
  await until(async () => (await sennit.call('session.list')).some((each) => each.machine))
  for (const command of ['resume', 'land'])
    expect((await sennit.run([command, 'auth@local'])).stderr).toContain('auth is being moved')
  process.kill((await sennit.call('engine.status')).pid, 'SIGKILL')
  await cutShort
  await sennit.cli('engine', 'start')
  await until(async () =>
    (await sennit.call('message.read')).some(({ body }) => body.includes('left over from a move')),
  )
  await sennit.reaches('auth', ({ id, pid }) => id === original.id && pid)
  await expectAllOfIt(sennit, original)
  rmSync(join(box.home, 'slow'))

  // What the first tries have left of the branch there must not take its name.
  sennit.git(path, 'commit', '-q', '--amend', '--only', '-m', 'Reworded')
  head = sennit.git(path, 'rev-parse', 'HEAD')
  const waiting = sennit.call('session.wait', { sessions: [original.id], status: 'stopped' })
  const both = [1, 2].map(() => sennit.call('session.move', { session: original.id, to: 'box' }))
  const [moved, second] = (await Promise.allSettled(both)).toSorted((a, b) => a.status.localeCompare(b.status))
  expect([moved.value?.machine ?? moved.reason, second.reason.message]).toEqual([
    'box',
    expect.stringContaining('being moved already'),
  ])
  await expectAllOfIt(box, moved.value)
  await sennit.cli('stop', 'auth')
  expect(await waiting).toMatchObject([{ id: moved.value.id }])
  expect((await sennit.call('trash.list')).map(({ id }) => id)).toContain(original.id)

  const back = await sennit.json('move', 'auth', '--to', 'local')
  await expectAllOfIt(sennit, back)
  expect(back.permissions).toBe('bypass')

  await sennit.cli('stop', 'auth')
  await sennit.cli('land', 'auth', '--commit')
  expect((await sennit.call('kb.show', { repo, slug })).status).toBe('completed')
})

test('a child on a machine that is away finds its parent after a move', async ({ sennit, repo, box, machine }) => {
  const order = await withPuppets(sennit, [box, await machine('other')])
  await sennit.call('session.create', { name: 'lead', repo })
  await runIn(sennit, order.local, 'lead', '[ -e ~/twice ] || { touch ~/twice; sennit new far --on box --background; }')
  await runIn(box, order.box, 'far', 'until sennit list | grep -q lead; do sleep 0.1; done')
  box.wire.cut()
  await runIn(box, order.box, 'far', 'sennit msg send --quiet --parent "Sent while away"')
  const lead = await sennit.json('move', 'lead', '--to', 'other')
  expect(lead.warnings).toEqual([expect.stringContaining('until box is back')])
  box.wire.mend()
  await sennit.reaches('far', { parent: lead.id })
  await until(async () =>
    (await sennit.call('message.list', { session: 'lead' })).some(({ body }) => body === 'Sent while away'),
  )
  await sennit.cli('delete', 'lead', '-f')
  await sennit.reaches('far', { parent: null })
})
