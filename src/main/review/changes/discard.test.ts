import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../../test/fixtures'
import { commitIn } from '../../../../test/landing'
import { addPuppet } from '../../../../test/puppet'
import { writeFiles } from '../../../../test/sandbox'
import { sessionWithTurns } from '../../../../test/turns'

const changed = async (sennit, ...more) => (await sennit.json('diff', 'a', ...more)).map(({ path }) => path)
const LONG = 'A line that git can follow through a rename.\n'

async function fileOf(sennit, path, operation = 'changes.file') {
  const [{ worktreeId }] = await sennit.call('changes.get', { session: 'a' })
  return sennit.call(operation, { session: 'a', worktreeId, path, oldPath: null })
}

test('discarding puts edits, additions, deletions and renames back, and a checkpoint undoes it', async ({ sennit }) => {
  const repo = sennit.repo('api', { edited: 'old', gone: 'old', before: LONG, kept: 'old' })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  await a.turn(() => commitIn(sennit, a.path, 'Work', { edited: 'new', 'docs/*.md': 'new' }))
  writeFiles(a.path, { 'docs/b.md': 'new', kept: 'new' })
  rmSync(join(a.path, 'gone'))
  renameSync(join(a.path, 'before'), join(a.path, 'after'))
  const all = await changed(sennit)

  await expect(sennit.cli('discard', 'a', 'edited', 'README.md')).rejects.toThrow(
    'README.md has no changes against main',
  )
  await expect(sennit.cli('discard', 'a', '../edited')).rejects.toThrow('has no changes')
  expect(await changed(sennit)).toEqual(all)
  const { undo } = await sennit.json('discard', 'a', './edited', 'gone', 'after', 'docs/')
  expect(await changed(sennit)).toEqual(['kept'])
  expect(['edited', 'gone', 'before', 'after'].map(a.read)).toEqual(['old', 'old', LONG, false])
  await a.restore(undo)
  expect(await changed(sennit)).toEqual(all)
  expect(a.read('docs/b.md')).toBe('new')

  await sennit.run(['discard', 'a', 'b.md'], { cwd: join(a.path, 'docs') })
  expect([a.read('docs/b.md'), a.read('docs/*.md')]).toEqual([false, 'new'])
  await expect(sennit.cli('discard', 'a', '.')).rejects.toThrow('not in the worktree of a')
  await a.turn(() => expect(sennit.cli('discard', 'a', 'kept')).rejects.toThrow('in the middle of a turn'))
})

test('in an included repository, paths are its own, and what is discarded is no longer staged', async ({ sennit }) => {
  const [repo, proto] = ['api', 'proto'].map((name) => sennit.repo(name, { same: 'old' }))
  const a = await sessionWithTurns(sennit, addPuppet(sennit, `[[repos]]\npath = "${repo}"\nincludes = ["${proto}"]`), {
    name: 'a',
    repo,
  })
  await a.turn()
  const [{ path: cwd }] = (await sennit.call('session.get', { session: 'a' })).includes
  for (const folder of [a.path, cwd]) writeFiles(folder, { same: 'new' })
  sennit.git(cwd, 'add', 'same')
  expect((await sennit.run(['commit', 'a', 'One', '--only', 'same'], { cwd })).stderr).toContain('files of proto')
  expect((await sennit.run(['discard', 'a', '.'], { cwd })).stderr).toContain('Discarded every change in proto')
  expect([a.read('same'), sennit.git(cwd, 'status', '--porcelain')]).toEqual(['new', ''])
})

test('one hunk goes, with the bytes of the rest as they were, and only if the file is as it was seen', async ({
  sennit,
}) => {
  const repo = sennit.repo('api', { '.gitattributes': '*.txt text eol=crlf\n', 'a.txt': 'one\ntwo\nthree\nfour\n' })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  await a.turn()
  writeFiles(a.path, { 'a.txt': Buffer.from('caf\xe9\r\nnew\r\ntwo\r\nthree\r\nend', 'latin1') })
  const { after, hunks, version } = await fileOf(sennit, 'a.txt')
  expect(after).toContain('café')
  const discard = (hunk) => sennit.call('changes.discard', { session: 'a', paths: ['a.txt'], version, hunk })
  await discard(hunks[1])
  expect(readFileSync(join(a.path, 'a.txt'), 'latin1')).toBe('caf\xe9\r\nnew\r\ntwo\r\nthree\r\nfour\r\n')
  await expect(discard(hunks[0])).rejects.toThrow('has changed meanwhile')
})

test('a hunk of a link or a filtered file is refused, and Undo of one file leaves later edits of others', async ({
  sennit,
}) => {
  sennit.git(sennit.home, 'config', '--global', 'filter.count.clean', 'wc -c')
  const repo = sennit.repo('api', {
    '.gitattributes': 'big filter=count\n',
    big: 'one\ntwo\n',
    link: 'text\n',
    other: '',
  })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  await a.turn()
  writeFiles(sennit.root, { outside: 'mine' })
  writeFiles(a.path, { big: 'one\ntwo\nthree\n', fresh: 'new' })
  rmSync(join(a.path, 'link'))
  symlinkSync(join(sennit.root, 'outside'), join(a.path, 'link'))
  for (const path of ['link', 'big']) {
    const { hunks, version } = await fileOf(sennit, path)
    const discarding = sennit.call('changes.discard', { session: 'a', paths: [path], version, hunk: hunks[0] })
    await expect(discarding).rejects.toThrow('is a link or goes through a filter')
  }
  const { undo } = await sennit.json('discard', 'a', 'link', 'fresh')
  writeFiles(a.path, { other: 'later' })
  const { worktreeId } = await sennit.call('session.get', { session: 'a' })
  await sennit.call('checkpoint.restore', {
    session: 'a',
    checkpoint: undo,
    only: { worktreeId, paths: ['link', 'fresh'] },
  })
  expect(['link', 'fresh', 'other'].map(a.read)).toEqual(['mine', 'new', 'later'])
})

test('some files are committed, and the rest stay as they were, staged or not', async ({ sennit }) => {
  const repo = sennit.repo('api', { gone: '', before: LONG })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  writeFiles(a.path, { '*.txt': '1', 'other.txt': '2', staged: '3' })
  a.git('add', 'staged')
  rmSync(join(a.path, 'gone'))
  renameSync(join(a.path, 'before'), join(a.path, 'after'))
  await sennit.cli('commit', 'a', 'Some', ...['*.txt', 'gone', 'after'].flatMap((path) => ['--only', path]))
  expect(a.git('status', '--porcelain')).toBe('A  staged\n?? other.txt')
  await expect(sennit.cli('commit', 'a', 'Again', '--only', 'after')).rejects.toThrow('has no uncommitted edits')
})

test('a file that is no longer tracked is committed as deleted, and what is left out is named', async ({ sennit }) => {
  const repo = sennit.repo('api', { 'conf/env': 'sample' })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  a.git('rm', '--cached', 'conf/env')
  writeFiles(a.path, { 'conf/.gitignore': 'env', 'conf/env': 'secret', 'conf/big': Buffer.alloc(11_000_000) })
  expect((await sennit.run(['commit', 'a', 'Untrack', '--only', 'conf'])).stderr).toContain('conf/big')
  expect([a.git('ls-tree', '-r', '--name-only', 'HEAD', 'conf'), a.read('conf/env')]).toEqual([
    'conf/.gitignore',
    'secret',
  ])
})

test("what has changed since a checkpoint leaves out others' work", async ({ sennit, repo }) => {
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  const seen = await a.turn(() => commitIn(sennit, a.path, 'Work', { one: '1', two: '1' }))
  commitIn(sennit, repo, 'Theirs', { theirs: '' })
  await sennit.cli('update', 'a')
  writeFiles(a.path, { two: '2' })
  expect(await changed(sennit, '--since', String(seen))).toEqual(['two'])

  a.git('commit', '-am', 'More')
  commitIn(sennit, repo, 'Clash', { one: 'theirs' })
  a.git('merge', '-X', 'theirs', 'main')
  expect(await sennit.cli('diff', 'a', '--since', String(seen))).toMatch(/@@ -1 \+1 @@\n-1\n.*\n\+theirs/)
})

test('an image comes in both versions', async ({ sennit }) => {
  const repo = sennit.repo('api', { 'logo.PNG': Buffer.from([0, 1]) })
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  writeFiles(a.path, { 'logo.PNG': Buffer.from([0, 2]) })
  expect(await fileOf(sennit, 'logo.PNG', 'changes.image')).toEqual({
    before: 'data:image/png;base64,AAE=',
    after: 'data:image/png;base64,AAI=',
  })
})
