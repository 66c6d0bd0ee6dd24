import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { greet } from '../../src/shared/connection'
import { viewTerminal } from '../../src/shared/terminal-viewer'
import { byteStream } from '../../src/main/platform/sockets'
import { until, writeFiles } from '../sandbox'
import { test, withPuppets } from './fixtures'

test('a session on another machine is set up from a local project, and is used like a local one', async ({
  sennit,
  box,
}) => {
  const repo = sennit.repo('api', { 'README.md': '# Sample\n', '.gitignore': '.env\nready\n' })
  writeFiles(repo, { '.env': 'KEY=1\n' })
  const server = `node -e 'require("http").createServer((_, reply) => reply.end("from " + process.cwd())).listen(process.env.SENNIT_PORT)'`
  const commands = `[[repos]]\npath = "${repo}"\ncopy = [".env"]\nsetup = "cat .env > ready"\nrun = """${server}"""\n[ui]\neditor = "code"`
  const order = await withPuppets(sennit, [box], commands)
  sennit.program('code', '#!/bin/sh\necho "$@" > "$HOME/opened"\n')

  const auth = await sennit.json('new', 'auth', '--repo', repo, '--on', 'box', '--prompt', 'Add tokens')
  expect(auth).toMatchObject({ machine: 'box', repo, branch: 'auth' })
  expect(existsSync(auth.worktreePath)).toBe(false)
  const path = box.seenHere(auth.worktreePath)
  await sennit.shows('auth', 'started: Add tokens')
  expect(readFileSync(join(path, 'ready'), 'utf8')).toBe('KEY=1\n')

  order.box('auth', 'report working; echo token > token.txt; report blocked permission "May I?"')
  await sennit.reaches('auth', ({ attention }) => attention?.kind === 'permission')
  order.box('auth', 'report working; report done "" "Wrote the tokens"')
  expect((await sennit.json('wait', 'auth', '--status', 'done'))[0]).toMatchObject({
    machine: 'box',
    lastReply: 'Wrote the tokens',
  })
  expect(await sennit.cli('diff', 'auth')).toContain('+token')
  expect(await sennit.json('checkpoint', 'list', 'auth')).not.toEqual([])
  expect(await sennit.cli('transcript', 'auth')).toContain('Wrote the tokens')
  await sennit.call('notes.write', { worktree: 'auth', text: 'A plan for zebras' })
  expect(await sennit.json('search', 'zebras', '--repo', repo)).toMatchObject([{ kind: 'note', session: 'auth' }])

  const { terminal } = await sennit.call('tab.open', { session: 'auth' })
  let seen = ''
  const show = (bytes, parsed) => ((seen += Buffer.from(bytes).toString()), parsed())
  const events = {
    onSnapshot: ({ bytes }, parsed) => show(bytes, parsed),
    onOutput: show,
    onResize() {},
    onExit() {},
    onClose() {},
  }
  const viewer = viewTerminal(greet(byteStream(await sennit.socket()), { channel: 'terminal', terminal }), events)
  viewer.input('echo "home is $HOME"\r')
  await until(() => seen.includes(`home is ${box.home}`))
  viewer.close()

  const [, port] = /localhost:(\d+)/.exec((await sennit.run(['run', 'auth'])).stderr)
  expect(await until(async () => (await fetch(`http://localhost:${port}`)).text())).toBe(`from ${auth.worktreePath}`)
  await sennit.call('worktree.openInEditor', { worktree: 'auth' })
  await until(
    () => readFileSync(join(sennit.home, 'opened'), 'utf8') === `--remote ssh-remote+box ${auth.worktreePath}\n`,
  )

  const namesake = await sennit.json('new', 'auth', '--repo', repo)
  expect(namesake).toMatchObject({ machine: null, branch: 'auth-2' })
  expect((await sennit.run(['logs', 'auth'])).stderr).toContain('auth@local or auth@box')
  expect(await sennit.cli('list')).toMatch(/auth +done +puppet +api +auth +box .*\nauth .* local/)
  expect((await sennit.run(['link', 'auth@local', 'auth@box'])).stderr).toContain('A link cannot reach across machines')
  expect((await sennit.run(['new', 'look', '--mirror', 'auth@box', '--on', 'local'])).stderr).toContain(
    'A mirror cannot be on another machine',
  )

  expect((await sennit.run(['machine', 'remove', 'box'])).stderr).toContain('box still has sessions: auth')
  await sennit.cli('delete', 'auth@box', '-f')
  expect(existsSync(path)).toBe(false)
  await until(() =>
    fetch(`http://localhost:${port}`).then(
      () => false,
      () => true,
    ),
  )
  expect(await sennit.cli('transcript', 'auth@box')).toContain('Wrote the tokens')
  await sennit.cli('restore', 'auth')
  expect(await sennit.call('session.get', { session: 'auth@box' })).toMatchObject({ id: auth.id, branch: 'auth' })
  expect(readFileSync(join(path, 'token.txt'), 'utf8')).toBe('token\n')

  await sennit.cli('machine', 'remove', 'box', '--force')
  expect((await sennit.json('list')).map(({ id }) => id)).toEqual([namesake.id])
  await expect(
    sennit.call('machine.add', { name: 'other', destination: 'box', args: ['-F', box.sshConfig] }),
  ).rejects.toThrow('when it was called box')
  await box.add()
  expect(await sennit.call('session.get', { session: 'auth@box' })).toMatchObject({ id: auth.id, repo, branch: 'auth' })
})

test('a project that exists only on another machine has its tasks and its landings there', async ({
  sennit,
  repo,
  box,
}) => {
  writeFiles(box.home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' })
  const there = box.repo('big')
  await withPuppets(sennit, [box])
  const project = await sennit.json('project', 'add', 'box:~/Code/big')
  expect(project).toMatchObject({ name: 'big', machine: 'box', path: `box:${there}` })

  const { slug } = await sennit.call('kb.create', { repo: 'big', type: 'task', title: 'Add a file' })
  const session = await sennit.json('new', 'file', '--repo', 'big', '--task', slug)
  expect(session).toMatchObject({ machine: 'box', repo: project.path, task: slug })
  await sennit.cli('stop', 'file')
  writeFileSync(join(box.seenHere(session.worktreePath), 'new.txt'), 'new\n')
  await sennit.cli('land', 'file', '--commit')
  expect(box.git(there, 'show', 'main:new.txt')).toBe('new')
  expect((await sennit.call('kb.show', { repo: project.path, slug })).status).toBe('completed')
  expect((await sennit.run(['new', 'here', '--repo', 'big', '--on', 'local'])).stderr).toContain('exists only on box')

  // Nothing but room tells the two apart, and each start counts against its machine.
  const spread = []
  sennit.git(repo, 'config', 'core.hooksPath', '/dev/null')
  for (const name of ['a', 'b', 'c', 'd'])
    spread.push((await sennit.call('session.create', { name, repo, on: 'auto' })).machine)
  expect(new Set(spread)).toEqual(new Set([null, 'box']))

  writeFiles(repo, { '.gitattributes': '*.md filter=lfs\n' })
  expect((await sennit.run(['new', 'lfs', '--repo', repo, '--on', 'box'])).stderr).toContain('uses Git LFS')
})
