import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { expect } from 'vitest'
import { test } from '../../../../test/fixtures'
import { writeFiles } from '../../../../test/sandbox'

const FILES = ['a.txt', 'b c.txt', 'src/é.js', 'src/deep/d.js', '.env', 'build/out.bin']

function filesIn(folder) {
  return readdirSync(folder).map((name) => {
    const path = join(folder, name)
    const stats = lstatSync(path)
    if (stats.isSymbolicLink()) return [name, readlinkSync(path)]
    return [name, stats.mode, stats.isDirectory() ? filesIn(path) : readFileSync(path, 'latin1')]
  })
}

/** Showing the staged changes makes git read every staged object. */
const stateOf = ({ git }, path) => ({
  files: filesIn(path),
  index: git(path, 'ls-files', '--stage', '-v'),
  staged: git(path, 'diff', '--cached', '--binary'),
  status: git(path, 'status', '--porcelain=v2', '--branch', '--ignored'),
  history: git(path, 'log', '--walk-reflogs', '--patch'),
})

/** git refuses some mixes, such as renaming an untracked file, and what it leaves is a state like any other. */
function tryGit({ git }, ...args) {
  try {
    git(...args)
  } catch (error) {
    if (!error.status) throw error
  }
}

function changesIn(sennit, path) {
  const git = (...args) => tryGit(sennit, path, ...args)
  const replace = (file) => (rmSync(join(path, file), { force: true }), join(path, file))
  const write = (file, text) => (replace(file), writeFiles(path, { [file]: `${text}\r\n${path}` }))
  return {
    write,
    remove: replace,
    stage: (file, text) => (write(file, text), git('add', '-f', file), appendFileSync(join(path, file), 'later')),
    intend: (file, text) => (write(file, text), git('add', '-fN', file)),
    rename: (file) => git('mv', file, `${file}.moved`),
    mode: (file, text) => (write(file, text), chmodSync(join(path, file), 0o751)),
    link: (file) => (mkdirSync(dirname(replace(file)), { recursive: true }), symlinkSync('../gone', join(path, file))),
    commit: () => git('commit', '-q', '--allow-empty', '-m', path),
    uncommit: () => git('reset', '-q', '--soft', 'HEAD^'),
    cacheTree: () => git('write-tree'),
    detach: () => git('switch', '-q', '--detach'),
  }
}

async function roundTrip(sennit, repo, worktree, meanwhile = () => {}) {
  const { id } = await sennit.call('worktree.remove', { worktree: worktree.id })
  expect(existsSync(worktree.path)).toBe(false)
  meanwhile()
  sennit.git(repo, 'gc', '-q', '--prune=now')
  const restored = await sennit.call('trash.restore', { entry: id })
  sennit.git(restored.worktree.path, 'fsck', '--no-dangling')
  return restored
}

test('whatever a worktree holds comes back, after its branch is deleted and git gc has run', async ({ sennit }) => {
  const repo = sennit.repo('api', { '.gitignore': '.env\nbuild\n', 'a.txt': 'a', 'b c.txt': 'b', 'src/é.js': 'c' })
  const kind = fc.constantFrom(...Object.keys(changesIn(sennit, '')))
  const mix = fc.array(fc.tuple(kind, fc.constantFrom(...FILES), fc.string({ unit: 'binary' })), {
    minLength: 6,
    maxLength: 16,
  })
  let count = 0
  const property = fc.asyncProperty(mix, async (changes) => {
    const worktree = await sennit.call('worktree.create', { repo, branch: `mix-${count++}` })
    for (const [change, file, text] of changes) changesIn(sennit, worktree.path)[change](file, text)
    const before = stateOf(sennit, worktree.path)
    await roundTrip(sennit, repo, worktree, () => sennit.git(repo, 'branch', '-D', worktree.branch))
    expect(stateOf(sennit, worktree.path)).toEqual(before)
  })
  await fc.assert(property, { seed: 14, numRuns: 12, endOnFailure: true })
})

test('a rebase stopped at a conflict can be finished after a restore', async ({ sennit, repo }) => {
  const { git } = sennit
  const commit = (folder, files) => (writeFiles(folder, files), git(folder, 'add', '-A'), git(folder, 'commit', '-qm.'))
  const worktree = await sennit.call('worktree.create', { repo, branch: 'work' })
  commit(worktree.path, { 'README.md': 'ours' })
  commit(worktree.path, { 'later.txt': 'still to pick' })
  commit(repo, { 'README.md': 'theirs' })
  tryGit(sennit, worktree.path, 'rebase', 'main')
  const before = stateOf(sennit, worktree.path)
  expect(before.status).toContain('u UU')
  await roundTrip(sennit, repo, worktree, () => git(repo, 'branch', '-D', 'work'))
  expect(stateOf(sennit, worktree.path)).toEqual(before)
  git(worktree.path, 'checkout', '--theirs', 'README.md')
  git(worktree.path, 'add', '-A')
  git(worktree.path, '-c', 'core.editor=true', 'rebase', '--continue')
  expect(git(repo, 'show', 'work:later.txt')).toBe('still to pick')
})

test('a restore leaves alone whatever took its folder or branch, and keeps its submodules', async ({
  sennit,
  repo,
}) => {
  const { git } = sennit
  const worktree = await sennit.call('worktree.create', { repo, branch: 'work' })
  git(worktree.path, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', sennit.repo('lib'), 'vendor/lib')
  git(join(worktree.path, 'vendor/lib'), 'commit', '-q', '--allow-empty', '-m', 'Only here')
  const before = git(worktree.path, 'status', '--porcelain')
  const { worktree: back, notes } = await roundTrip(sennit, repo, worktree, () => {
    git(repo, 'worktree', 'add', '-q', worktree.path, 'work')
    writeFiles(worktree.path, { 'newer.txt': 'newer' })
    git(worktree.path, 'add', '-A')
    git(worktree.path, 'commit', '-qm', 'Newer')
  })
  expect(back).toMatchObject({ path: `${worktree.path}-2`, branch: 'work-restored', missing: false })
  expect(notes).toEqual([expect.stringContaining('is taken'), expect.stringContaining('work-restored')])
  expect([git(back.path, 'status', '--porcelain'), git(worktree.path, 'status', '--porcelain')]).toEqual([before, ''])
  expect(git(join(back.path, 'vendor/lib'), 'log', '-1', '--format=%s')).toBe('Only here')

  const again = await roundTrip(sennit, repo, back, () => git(repo, 'branch', '-f', 'work-restored', 'work'))
  expect(again.notes).toEqual([expect.stringContaining('has moved')])
  expect(git(back.path, 'status', '--porcelain')).toBe(before)
})
