import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { addPuppet } from '../../../test/puppet'
import { until, writeFiles } from '../../../test/sandbox'

const LOCAL = ['-c', 'protocol.file.allow=always']

function commit({ git }, folder, files) {
  writeFiles(folder, files)
  git(folder, 'add', '-A')
  git(folder, 'commit', '-qm', 'Work')
  return git(folder, 'rev-parse', 'HEAD')
}

test('a nested worktree can hold a session, stays out of a fork, and outlasts a prune in the trash', async ({
  sennit,
  repo,
}) => {
  addPuppet(sennit)
  const { git, call } = sennit
  const { worktreePath: outer } = await call('session.create', { name: 'outer', repo })
  const nested = join(outer, '.claude/worktrees/sub')
  git(outer, 'worktree', 'add', '-q', '--detach', nested)
  const head = commit(sennit, nested, { only: 'here' })
  const fork = await call('session.fork', { session: 'outer' })
  expect(existsSync(join(fork.worktreePath, '.claude/worktrees/sub'))).toBe(false)

  expect((await call('session.create', { name: 'inner', worktree: nested })).worktreePath).toBe(nested)
  await call('session.delete', { sessions: ['outer'] })
  await expect(call('worktree.remove', { worktree: outer })).rejects.toThrow(/in use by inner/)
  await call('trash.restore', { entry: 'outer' })
  for (const name of ['inner', 'outer']) await call('session.delete', { sessions: [name] })
  expect(existsSync(outer)).toBe(false)
  git(repo, 'worktree', 'prune')
  git(repo, 'gc', '-q', '--prune=now')
  expect((await call('trash.restore', { entry: 'outer' })).worktree.path).toBe(outer)
  expect([git(nested, 'rev-parse', 'HEAD'), git(nested, 'show', 'HEAD:only')]).toEqual([head, 'here'])
  expect(git(repo, 'worktree', 'list')).not.toContain('locked')
})

test('work in submodules and unwatched files reaches a fork, and submodule commits outlast the trash', async ({
  sennit,
  repo,
}) => {
  addPuppet(sennit)
  const { git, call } = sennit
  git(repo, ...LOCAL, 'submodule', 'add', '-q', sennit.repo('lib'), 'lib')
  commit(sennit, repo, { skipped: 'old', assumed: 'old' })
  const { worktreePath: source } = await call('session.create', { name: 'a', repo })
  await sennit.shows('a', 'started:')
  git(source, ...LOCAL, 'submodule', 'add', '-q', sennit.repo('added'), 'added')
  const heads = ['lib', 'added'].map((name) => commit(sennit, join(source, name), { own: name }))
  commit(sennit, source, {})
  commit(sennit, join(source, 'lib'), { ahead: 'of the index' })
  writeFiles(source, { 'lib/own': 'staged' })
  git(join(source, 'lib'), 'add', 'own')
  git(source, 'update-index', '--skip-worktree', 'skipped')
  git(source, 'update-index', '--assume-unchanged', 'assumed')
  writeFiles(source, { 'lib/own': 'edited', 'lib/new': 'untracked', skipped: 'mine', assumed: 'mine too' })
  const stateOf = (path) => [
    ...['lib/own', 'lib/new', 'skipped', 'assumed'].map((file) => readFileSync(join(path, file), 'utf8')),
    ...[path, join(path, 'lib')].flatMap((each) => [
      git(each, 'status', '--porcelain=v2'),
      git(each, 'ls-files', '-v'),
      git(each, 'rev-parse', 'HEAD'),
    ]),
  ]
  const before = stateOf(source)
  const fork = await call('session.fork', { session: 'a' })
  await sennit.shows(fork.name, 'started:')
  expect([stateOf(fork.worktreePath), stateOf(source)]).toEqual([before, before])

  await call('session.delete', { sessions: ['a'] })
  await call('trash.empty', {})
  await until(() => git(repo, 'for-each-ref', 'refs/sennit/trash') === '')
  git(join(repo, 'lib'), 'gc', '-q', '--prune=now')
  git(repo, 'switch', '-q', 'a')
  git(repo, ...LOCAL, 'submodule', 'update', '-q', '--init')
  expect(['lib', 'added'].map((name) => git(join(repo, name), 'rev-parse', 'HEAD'))).toEqual(heads)
})
