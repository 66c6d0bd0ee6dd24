import { expect } from 'vitest'
import { test } from '../../../test/fixtures'
import { commitIn, landOne } from '../../../test/landing'
import { addPuppet } from '../../../test/puppet'
import { writeFiles } from '../../../test/sandbox'
import { sessionWithTurns } from '../../../test/turns'
import { closingQuestionOf } from '../../shared/closing-question'

test('the queue has what is green and unblocks most first, and what fails or conflicts last', async ({
  sennit,
  repo,
}) => {
  const order = addPuppet(sennit, `[[repos]]\npath = "${repo}"\ncheck = "test ! -e red"`)
  const task = async (title, more) => (await sennit.call('kb.create', { repo, type: 'task', title, ...more })).slug
  const epic = (await sennit.call('kb.create', { repo, type: 'epic', title: 'Billing' })).slug
  const first = await task('Schema', { parent: epic })
  await task('Form', { blockedBy: [await task('API', { blockedBy: [first] })] })
  for (const name of ['red', 'clash', 'plain', 'green', 'key', 'landed']) {
    const session = await sessionWithTurns(sennit, order, { name, repo, task: name === 'key' ? first : undefined })
    await session.turn(() => writeFiles(session.path, { [name]: name }))
  }
  await sennit.run(['check', 'red', 'green', 'key', 'clash'])
  await landOne(sennit, 'landed')
  commitIn(sennit, repo, 'Theirs', { clash: 'other' })
  await sennit.call('conflict.list')
  const queue = await sennit.json('review')
  expect(queue.map(({ name, unblocks }) => [name, unblocks])).toEqual([
    ['key', 2],
    ['green', 0],
    ['plain', 0],
    ['red', 0],
    ['clash', 0],
  ])
  expect(await sennit.call('session.epics')).toEqual({ [queue[0].id]: { slug: epic, title: 'Billing' } })
})

test('a result is unread until it is looked at, and again after the next turn', async ({ sennit, repo }) => {
  const a = await sessionWithTurns(sennit, addPuppet(sennit), { name: 'a', repo })
  const isUnread = async () => (await sennit.call('session.get', { session: 'a' })).unread
  expect(await isUnread()).toBe(false)
  await a.turn()
  expect(await isUnread()).toBe(true)
  await sennit.call('session.markRead', { session: 'a' })
  await sennit.cli('engine', 'restart')
  expect(await isUnread()).toBe(false)
  await a.turn()
  expect(await isUnread()).toBe(true)
  await sennit.cli('clear', 'a')
  expect(await isUnread()).toBe(false)
})

test.each([
  ['Done.\n\nShall I push it?', 'Shall I push it?'],
  ['Done.\n\n**Which one?**\n\n1. Redis\n2. SQLite\n', '**Which one?**\n1. Redis\n2. SQLite'],
  ['完了。\n\n続けますか？', '続けますか？'],
  ['It calls `a ? b : c`, as https://example.com/?q=1 says.\n\n```ts\nwhy? \n\n```', undefined],
  ['Why did it fail?\n\nA lock.\n\nIt is gone.\n\nAll tests pass.', undefined],
  [`${'word '.repeat(200)}ok?`, expect.stringMatching(/^….{295,300}\?$/)],
])('the closing question of %j', (reply, expected) => expect(closingQuestionOf(reply)).toEqual(expected))
