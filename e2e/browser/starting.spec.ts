import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './window'

test('a session starts with no project, on an existing branch or in place', async ({ page, ui, sennit, repo }) => {
  async function start(name, mode) {
    await ui.shortcut('N')
    await page.getByRole('textbox', { name: 'Name' }).fill(name)
    if (mode) await page.getByRole('combobox', { name: 'Mode' }).selectOption({ label: mode })
  }
  async function submit(name) {
    await ui.button('Start session').click()
    await expect(ui.terminal).toContainText(`${name} is ready`)
    return sennit.call('session.get', { session: name })
  }
  await ui.open()
  await start('scratch')
  expect(await submit('scratch')).toMatchObject({ repo: null })

  sennit.git(repo, 'branch', 'old-idea')
  await ui.start(repo, 'first', { inPlace: true })
  await start('revived', 'Existing branch')
  await expect(page.getByRole('combobox', { name: 'Branch' })).toHaveValue('old-idea')
  expect(await submit('revived')).toMatchObject({ branch: 'old-idea' })

  await start('second', 'In place')
  await expect(page.getByRole('alert')).toContainText('first is already working in the main checkout')
  await ui.expectAccessible()
  await page.getByRole('switch', { name: 'Share the checkout' }).click()
  expect(await submit('second')).toMatchObject({ worktreePath: repo })
})

test('a session is reviewed, forked and renamed', async ({ page, ui, sennit, repo }) => {
  const source = await ui.start(repo, 'auth')
  writeFileSync(join(source.worktreePath, 'draft.txt'), 'unsaved')
  await ui.open()
  await ui.card('auth').press('v')
  await expect(page.getByLabel('Prompt')).toHaveValue(/^Review the changes here since main/)
  await page.getByRole('textbox', { name: 'Name' }).fill('review')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('main')).toContainText('Read-only · auth')
  await sennit.reaches('review', { mirrorOf: source.id, status: 'running' })

  await ui.openSession('auth')
  await ui.button('Fork').click()
  await page.getByRole('textbox', { name: 'Name' }).fill('other-way')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('main')).toContainText('Fork of auth')
  await ui.palette('rename')
  await page.getByRole('textbox', { name: 'Name' }).fill('better-way')
  await page.keyboard.press('Enter')
  const fork = await sennit.reaches('better-way', { forkOf: source.id })
  expect(readFileSync(join(fork.worktreePath, 'draft.txt'), 'utf8')).toBe('unsaved')
})

test('worktrees with no session are made, joined, repaired and removed', async ({ page, ui, sennit, repo }) => {
  const outside = join(sennit.home, 'outside')
  await sennit.call('project.add', { path: repo })
  sennit.git(repo, 'worktree', 'add', '-b', 'by-hand', outside)
  await ui.open()
  await ui.sidebar.getByRole('button', { name: /more worktree/ }).click()
  await ui.button('by-hand', ui.sidebar).click()
  await expect(page.getByText('Made outside Sennit')).toBeVisible()
  await expect(ui.button('Remove worktree')).toHaveCount(0)
  await ui.expectAccessible()
  await ui.button('Start a session here').click()
  await page.keyboard.press('Enter')
  await expect(ui.terminal).toContainText('is ready')
  expect(await sennit.call('session.list')).toMatchObject([{ worktreePath: outside }])

  await ui.palette('new worktree')
  await page.keyboard.type('spare')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Made by Sennit')).toBeVisible()
  const { path } = (await sennit.call('worktree.list')).find(({ branch }) => branch === 'spare')
  rmSync(path, { recursive: true })
  await sennit.call('worktree.list')
  await ui.button('Repair').click()
  await expect(page.getByText('The folder is missing')).toBeHidden()
  expect(existsSync(join(path, 'README.md'))).toBe(true)
  await ui.button('Remove worktree').click()
  await expect(page.getByText('Moved spare to the trash.')).toBeVisible()
  expect(existsSync(path)).toBe(false)
})
