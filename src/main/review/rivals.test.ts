import { readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { withOrigin } from '../../../test/landing'
import { addPuppet } from '../../../test/puppet'
import { writeFiles } from '../../../test/sandbox'

const namesOf = async (sennit) => (await sennit.call('session.list')).map(({ name }) => name)

test('rivals start on one commit, conflict only with others, are compared and judged, and one is picked', async ({
  sennit,
  repo,
}) => {
  const order = addPuppet(sennit, '[agents.other]\ncommand = "sleep"\nargs = ["600"]')
  withOrigin(sennit, repo).push('Newer', { newer: '' })
  const rivals = await sennit.json('new', 'menu', '--repo', repo, '--agent', 'puppet,puppet', '--prompt', 'Build it')
  expect(rivals.map(({ name }) => name)).toEqual(['menu-1', 'menu-2'])
  for (const [index, { name, worktreePath }] of rivals.entries()) {
    expect(sennit.git(worktreePath, 'log', '-1', '--format=%s')).toBe('Newer')
    await sennit.shows(name, 'started: Build it')
    writeFiles(worktreePath, { 'menu.ts': 'line\n'.repeat(index) + `by ${name}\n` })
    order(name, `report working; report done '' 'I am ${name}'`)
    await sennit.reaches(name, { status: 'done' })
  }
  expect(await sennit.call('conflict.list')).toEqual([])
  writeFiles((await sennit.call('session.create', { repo, name: 'third' })).worktreePath, { 'menu.ts': 'else\n' })
  expect((await sennit.call('conflict.list')).map((each) => each.with)).toEqual(['third', 'third'])

  order('menu-judge', "report working; report done '' 'menu-2 is best'")
  expect(await sennit.cli('compare', 'menu', '--judge')).toMatch(
    /menu-2 +puppet +done +- +1 \(\+2 -0\)[^]*I am menu-1[^]*menu-2 is best/,
  )
  const given = /Attached: (\S+menu-2.md)/.exec(await sennit.shows('menu-judge', 'menu-2.md'))[1]
  expect(readFileSync(given, 'utf8')).toMatch(/I am menu-2[^]*\+by menu-2/)

  await sennit.cli('pick', 'menu-2')
  expect(await namesOf(sennit)).toEqual(['menu-2', 'third'])
  await sennit.cli('restore', 'menu-1')
  expect((await sennit.json('compare', 'menu-2')).rivals).toHaveLength(2)
  await expect(sennit.cli('pick', 'menu')).rejects.toThrow('which of them to keep')
  const ids = (await sennit.json('compare', 'menu')).rivals.map(({ id }) => id)
  const picks = ids.map((keeping, index) => sennit.call('session.delete', { sessions: [ids[1 - index]], keeping }))
  await expect(Promise.all(picks)).rejects.toThrow('deleted meanwhile')
  await Promise.allSettled(picks)
  expect(await namesOf(sennit)).toHaveLength(2)
  await expect(sennit.cli('pick', 'third')).rejects.toThrow('has no rivals')
})

test('rivals start all or none', async ({ sennit, repo }) => {
  addPuppet(sennit)
  await sennit.call('session.create', { repo, name: 'a-3' })
  const start = (...args) => sennit.cli('new', 'a', '--repo', repo, '--prompt', 'Go', ...args)
  await expect(start('--attempts', '3')).rejects.toThrow('"a-3" already exists')
  await expect(start('--agent', 'puppet,none')).rejects.toThrow('Nothing was started, because of a-2')
  await expect(start('--attempts', '2', '--dir', 'none')).rejects.toThrow('has no folder none')
  await expect(start('--attempts', '2', '--in-place')).rejects.toThrow('--in-place does not go with them')
  await expect(start('--attempts', '6', '--agent', 'puppet,puppet')).rejects.toThrow('10 rivals at most')
  expect(await namesOf(sennit)).toEqual(['a-3'])
  expect(sennit.git(repo, 'branch', '--format=%(refname:short)')).toBe('a-3\nmain')
})
