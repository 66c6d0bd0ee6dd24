import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../../test/fixtures'
import { addPuppet } from '../../../../test/puppet'
import { writeFiles } from '../../../../test/sandbox'

const read = (...path) => readFileSync(join(...path), 'utf8')

test('only chosen ignored files are copied, never through a link, and a fork gets its source’s', async ({ sennit }) => {
  const repo = sennit.repo('my café', {
    '.gitignore': '.env*\ncache/\n*.key\n',
    '.worktreeinclude': '\ufeffcache/\r\n# keys\r\n*.key\r\n!root.key\r\nnotes.txt\r\n',
  })
  const outside = join(sennit.root, 'outside')
  mkdirSync(outside)
  symlinkSync(outside, join(repo, 'certs'))
  sennit.git(repo, 'add', 'certs')
  sennit.git(repo, 'commit', '-qm', 'Link')
  rmSync(join(repo, 'certs'))
  const copied = ['.env', 'cache/é b/c', ':odd.key']
  const left = ['.env.prod', 'root.key', 'notes.txt', 'certs/a.key']
  writeFiles(repo, Object.fromEntries([...copied, ...left].map((name) => [name, 'main'])))
  addPuppet(sennit, `[[repos]]\npath = "${repo}"\ncopy = ["./.env"]`)
  const { worktreePath } = await sennit.call('session.create', { name: 'a', repo })
  await sennit.shows('a', 'started:')
  expect([...copied, ...left].filter((name) => existsSync(join(worktreePath, name)))).toEqual(copied)
  expect(readdirSync(outside)).toEqual([])
  expect(sennit.git(worktreePath, 'status', '--porcelain')).toBe('')

  writeFiles(worktreePath, { '.env': 'edited' })
  const fork = await sennit.call('session.fork', { session: 'a', name: 'b' })
  await sennit.shows('b', 'started:')
  expect(read(fork.worktreePath, '.env')).toBe('edited')

  sennit.config(read(sennit.paths.config).replace('./.env', '../outside'))
  expect((await sennit.call('session.create', { name: 'c', repo })).attention.detail).toContain(
    'outside the repository',
  )
})

test('submodules that the main checkout has are checked out without their remote', async ({ sennit, repo }) => {
  addPuppet(sennit)
  const [lib, deep] = [sennit.repo('lib', { 'lib.txt': 'lib' }), sennit.repo('deep', { 'deep.txt': 'deep' })]
  const submodule = (cwd, ...args) => sennit.git(cwd, '-c', 'protocol.file.allow=always', 'submodule', ...args)
  submodule(lib, 'add', deep, 'deep')
  sennit.git(lib, 'commit', '-qm', 'Add deep')
  submodule(repo, 'add', lib, 'vendor/thé lib')
  submodule(repo, 'add', deep, 'unused')
  sennit.git(repo, 'commit', '-qm', 'Add submodules')
  submodule(repo, 'update', '--init', '--recursive')
  submodule(repo, 'deinit', 'unused')
  for (const remote of [lib, deep]) renameSync(remote, `${remote}-offline`)
  const config = read(repo, '.git/config')
  const { worktreePath } = await sennit.call('session.create', { name: 'a', repo })
  await sennit.shows('a', 'started:')
  expect(read(worktreePath, 'vendor/thé lib/deep/deep.txt')).toBe('deep')
  expect(readdirSync(join(worktreePath, 'unused'))).toEqual([])
  expect(sennit.git(join(worktreePath, 'vendor/thé lib'), 'remote', 'get-url', 'origin')).toBe(lib)
  expect(sennit.git(worktreePath, 'status', '--porcelain')).toBe('')
  expect(sennit.git(join(worktreePath, 'vendor/thé lib'), 'submodule', 'status')).toMatch(/^ \w+ deep/)
  expect(read(repo, '.git/config')).toBe(config)

  // A commit that neither the main checkout nor the remote can supply.
  sennit.git(repo, 'update-index', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/thé lib`)
  sennit.git(repo, 'commit', '-qm', 'Move the submodule')
  await sennit.call('session.create', { name: 'b', repo })
  expect((await sennit.reaches('b', { status: 'waiting' })).attention.detail).toContain('git submodule failed')
})
