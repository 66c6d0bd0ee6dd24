import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './window'

test('a deleted session comes back by Undo or from the trash, until it is erased', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  const draft = join((await ui.start(repo, 'auth')).worktreePath, 'draft.txt')
  writeFileSync(draft, 'unsaved')
  await ui.open()
  await ui.card('auth').press('Delete')
  await expect(ui.button('Undo')).toBeVisible()
  expect(existsSync(draft)).toBe(false)
  await ui.button('Undo').click()
  await sennit.reaches('auth', { status: 'idle' })
  expect(readFileSync(draft, 'utf8')).toBe('unsaved')

  for (const name of ['one', 'two', 'three']) {
    await ui.start(repo, name, { prompt: 'Work' })
    await ui.tell(name, 'done')
  }
  await expect(ui.column('Done').getByRole('article')).toHaveCount(3)
  await ui.palette('delete all done')
  await expect(page.getByRole('article')).toHaveText([/auth/])

  await ui.button('Trash').click()
  const entry = (name) => page.getByRole('listitem', { name })
  await expect(page.locator('header')).toContainText(/\d [kM]B on disk/)
  await ui.expectAccessible()
  await sennit.call('session.rename', { session: 'auth', name: 'one' })
  await ui.button('Restore', entry('one')).click()
  await expect(page.getByRole('region', { name: 'Notices' })).toContainText(/name/)
  await expect(entry('one')).toBeHidden()

  await ui.button('Erase two').click()
  await ui.button('Erase for good').click()
  await expect(page.getByRole('listitem')).toHaveText([/three/])
  await ui.button('Empty trash').click()
  await expect(ui.button('Cancel')).toBeFocused()
  await ui.button('Erase for good').click()
  await expect(page.getByText('The trash is empty')).toBeVisible()
  expect(await sennit.call('session.list')).toHaveLength(2)
})
