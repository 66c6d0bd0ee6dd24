import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../../test/fixtures'
import { commitIn } from '../../../../test/landing'
import { addPuppet, tokenOf } from '../../../../test/puppet'
import { until, writeFiles } from '../../../../test/sandbox'

const read = (...path) => readFileSync(join(...path), 'utf8')

test('commands are proposed from lockfiles and ignored files, and count only once accepted', async ({ sennit }) => {
  const scripts = { dev: 'vite', lint: 'oxlint', test: 'echo "Error: no test specified" && exit 1' }
  const repo = sennit.repo('api', {
    'package.json': `\uFEFF${JSON.stringify({ scripts })}`,
    'pnpm-lock.yaml': '',
    'go.mod': '',
    'web/index.ts': '',
    '.gitignore': '.env*\nnode_modules\n*.log\n',
  })
  writeFiles(repo, { '.env': 'A=1', 'web/.env.local': '', 'node_modules/x/.env': '', 'debug.log': '' })
  addPuppet(sennit, '# Mine')
  expect((await sennit.run(['project', 'add', repo])).stderr).toMatch(/pnpm-lock.yaml[^]*pnpm install[^]*--accept/)
  expect((await sennit.call('session.create', { repo, name: 'a' })).warnings).toEqual([
    expect.stringContaining('lack .env, web/.env.local, dependencies'),
  ])
  expect(await sennit.call('project.commands', { repo })).toMatchObject({ copy: [], setup: null })
  await sennit.cli('project', 'propose', repo, '--accept')
  expect(await sennit.call('project.commands', { repo })).toMatchObject({
    copy: ['/.env', '/web/.env.local'],
    setup: 'pnpm install --frozen-lockfile\ngo mod download',
    run: 'PORT=$SENNIT_PORT pnpm run dev',
    check: 'pnpm run lint\ngo test ./...',
  })
  expect(await sennit.json('project', 'propose', repo)).toBe(null)
  await sennit.call('project.configure', { repo, set: { branch_prefix: 'me/' }, remove: ['setup'] })
  expect(read(sennit.paths.config)).toContain('# Mine')
  const { worktreePath, branch } = await sennit.call('session.create', { repo, name: 'b' })
  await sennit.shows('b', 'started')
  expect([branch, read(worktreePath, '.env')]).toEqual(['me/b', 'A=1'])
})

test.for([
  { file: 'conductor.json', tool: 'CONDUCTOR', settings: { scripts: { setup: 'sh own.sh', archive: 'echo bye' } } },
  {
    file: '.superset/config.json',
    tool: 'SUPERSET',
    settings: { setup: ['true', 'sh own.sh'], teardown: ['echo bye'], run: [] },
  },
])('the scripts of $file are proposed, and find their variables', async ({ file, settings, tool }, { sennit }) => {
  const own = `echo "$${tool}_ROOT_PATH $${tool}_WORKSPACE_NAME" > said`
  const repo = sennit.repo('api', { [file]: JSON.stringify(settings), 'own.sh': own, 'package-lock.json': '' })
  addPuppet(sennit)
  expect((await sennit.json('project', 'propose', repo, '--accept')).settings.teardown).toMatch(/echo bye$/)
  const { worktreePath } = await sennit.call('session.create', { repo, name: 'a' })
  await sennit.shows('a', 'started')
  expect(read(worktreePath, 'said')).toBe(`${repo} a\n`)
})

test('a file that cannot be read is named', async ({ sennit }) => {
  const repo = sennit.repo('api', { 'conductor.json': '{ "scripts": { "setup": "make", } }' })
  expect((await sennit.run(['project', 'add', repo])).stderr).toContain('conductor.json cannot be read')
})

test('prepare, setup and teardown run in their turn, once approved, and set-up can run again', async ({ sennit }) => {
  const log = join(sennit.root, 'log')
  const toml = ['prepare', 'setup', 'teardown'].map(
    (key) => `${key} = "echo ${key} $(basename $PWD | cut -d- -f1) >> ${log}; cd /"`,
  )
  const repo = sennit.repo('api', { 'sennit.toml': `${toml.join('\n')}\ncheck = "true"` })
  const logged = (text) => until(() => existsSync(log) && read(log) === text).then(() => rmSync(log))
  addPuppet(sennit)
  await sennit.call('session.create', { repo, name: 'never' })
  await sennit.cli('delete', 'never', '-f')
  expect((await sennit.call('session.create', { repo, name: 'a' })).attention.kind).toBe('setup')
  await sennit.cli('project', 'trust', repo, '-f')
  await logged('prepare a\nsetup a\n')
  await sennit.shows('a', 'started')
  const { pid } = await sennit.call('session.get', { session: 'a' })
  await sennit.cli('setup', 'a', '--again')
  await logged('prepare a\nsetup a\n')
  await sennit.cli('check', 'a')
  await logged('prepare check\nsetup check\nteardown check\n')
  expect((await sennit.call('session.get', { session: 'a' })).pid).toBe(pid)

  await sennit.cli('delete', 'a', '-f')
  await logged('teardown a\n')
  await sennit.cli('restore', 'a')
  await sennit.cli('resume', 'a')
  await logged('prepare a\nsetup a\n')
})

test('a teardown that fails or may not run says so, and keeps nothing from the trash', async ({ sennit }) => {
  const repo = sennit.repo('api', { 'sennit.toml': 'teardown = "sh down.sh"', 'down.sh': 'echo no docker; exit 3' })
  const order = addPuppet(sennit)
  const deleted = async (name) => (await sennit.run(['delete', name, '-f'])).stderr
  await sennit.call('session.create', { repo, name: 'a' })
  expect(await deleted('a')).toMatch(/Deleted a[^]*teardown was not run: .*sennit.toml is not approved/)
  await sennit.cli('project', 'trust', repo, '-f')
  await sennit.call('session.create', { repo, name: 'b' })
  expect(await deleted('b')).toMatch(/Deleted b[^]*teardown exited with code 3.\nno docker/)

  await sennit.call('session.create', { repo, name: 'parent' })
  const token = await tokenOf(sennit, order, 'parent')
  const { worktreePath } = await sennit.call('session.create', { name: 'child' }, token)
  commitIn(sennit, worktreePath, 'Own', { 'down.sh': `touch ${sennit.root}/ran` })
  const [entry] = (await sennit.call('session.delete', { sessions: ['child'] }, token)).deleted
  expect(entry.worktree.teardownFailure).toContain('an agent deleted it')
  expect(existsSync(join(sennit.root, 'ran'))).toBe(false)
})

test('a killed engine still tears a check down, and sets a half-deleted worktree up again', async ({
  sennit,
  repo,
}) => {
  const log = join(sennit.root, 'log')
  const note = (word) => `echo ${word} $(basename $PWD | cut -d- -f1) >> ${log}`
  const logged = (text) => until(() => existsSync(log) && read(log) === text).then(() => rmSync(log))
  const killEngine = async () => process.kill((await sennit.json('engine', 'status')).pid, 'SIGKILL')
  const scripts = {
    setup: `${note('up')}; test ! -e fail`,
    check: `${note('in')}; sleep 600`,
    teardown: `${note('down')}; while test -e hold; do sleep 0.1; done`,
  }
  addPuppet(sennit)
  await sennit.call('project.add', { path: repo })
  await sennit.call('project.configure', { repo, set: scripts })
  const { worktreePath } = await sennit.call('session.create', { repo, name: 'a' })
  await logged('up a\n')
  await sennit.shows('a', 'started')
  const checking = sennit.run(['check', 'a'])
  await logged('up check\nin check\n')
  await killEngine()
  await checking
  await sennit.cli('list')
  await logged('down check\n')

  writeFiles(worktreePath, { hold: '' })
  const deleting = sennit.run(['delete', 'a', '-f'])
  await logged('down a\n')
  await killEngine()
  await deleting
  rmSync(join(worktreePath, 'hold'))
  await sennit.cli('resume', 'a')
  await logged('up a\n')
  await until(async () => (await sennit.call('session.get', { session: 'a' })).pid)

  writeFiles(worktreePath, { fail: '' })
  await sennit.cli('setup', 'a', '--again')
  await until(async () => (await sennit.cli('msg', 'inbox')).includes('Set-up failed'))
})
