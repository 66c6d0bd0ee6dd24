import { readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { addPuppet } from '../../../test/puppet'
import { writeFiles } from '../../../test/sandbox'

test('attachments reach the prompt whole, stay out of the changes, and have limits', async ({ sennit, repo }) => {
  addPuppet(sennit)
  const bytes = Buffer.from([0, 255, 13, 10])
  writeFiles(sennit.root, { "one/it's $(a).png": bytes, "two/it's $(a).png": 'other', huge: Buffer.alloc(10_000_001) })
  const start = (name, ...files) =>
    sennit.cli('new', name, '--repo', repo, '--prompt', 'Look', ...files.flatMap((file) => ['--attach', file]))
  await start('a', "one/it's $(a).png", "two/it's $(a).png")
  const shown = (await sennit.shows('a', /Attached[^]*Attached[^]*png/)).replaceAll('\n', '')
  const paths = [...shown.matchAll(/Attached: (\S+?\.png)/g)].map(([, path]) => path)
  expect(paths.map((path) => readFileSync(path))).toEqual([bytes, Buffer.from('other')])
  expect(await sennit.json('diff', 'a')).toEqual([])
  const [saved] = await sennit.call('session.attach', { session: 'a', files: [{ name: '../../x', data: '' }] })
  expect(saved).toMatch(/\/attachments\/x$/)

  await expect(start('b', 'huge')).rejects.toThrow('over the limit')
  await expect(start('b', 'none')).rejects.toThrow('none could not be read')
  expect(await sennit.call('session.list')).toHaveLength(1)
})

test('an agent starts in a folder of the repository, and resumes and forks there', async ({ sennit }) => {
  const repo = sennit.repo('api', {
    'packages/web/package.json': '{}',
    'package.json': '{}',
    'packages/web/src/menu.ts': '',
  })
  symlinkSync(sennit.home, join(repo, 'out'))
  sennit.git(repo, 'add', 'out')
  sennit.git(repo, 'commit', '-qm', 'Link')
  const order = addPuppet(sennit)
  for (const name of ['a', 'b', 'c']) order(name, 'echo "$1 in ${PWD#$SENNIT_WORKTREE_PATH}."')
  const { worktreePath } = await sennit.json('new', 'a', '--repo', repo, '--dir', 'packages/web/')
  await sennit.shows('a', 'in /packages/web.')
  await sennit.run(['new', 'b', '--dir', '.'], { cwd: join(repo, 'packages/web') })
  await sennit.shows('b', 'in /packages/web.')
  await sennit.cli('fork', 'a', 'c')
  await sennit.shows('c', 'in /packages/web.')
  await sennit.cli('stop', 'a')
  rmSync(join(worktreePath, 'packages'), { recursive: true })
  symlinkSync(sennit.home, join(worktreePath, 'packages'))
  await expect(sennit.cli('resume', 'a')).rejects.toThrow('leads out of its worktree')
  rmSync(join(worktreePath, 'packages'))
  await sennit.cli('resume', 'a')
  await sennit.shows('a', 'resumed in /packages/web.')

  for (const dir of ['..', 'out', '/etc'])
    await expect(sennit.call('session.create', { repo, dir })).rejects.toThrow('not a folder of the repository')
  expect(await sennit.call('session.list')).toHaveLength(3)
  expect(await sennit.call('project.packages', { repo })).toEqual(['packages/web'])
  expect(await sennit.call('project.files', { repo, query: 'MEN', dir: 'packages/web' })).toEqual(['src/menu.ts'])
})
