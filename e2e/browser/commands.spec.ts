import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './window'

test('the palette reaches sessions, their actions and settings, which are saved', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  const { worktreePath } = await ui.start(repo, 'auth')
  await ui.start(repo, 'billing')
  await ui.open()
  await ui.palette('stop bill')
  await sennit.reaches('billing', { status: 'stopped' })
  await ui.palette('dark theme')
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')

  const opened = join(sennit.root, 'opened')
  sennit.program('my-editor', `#!/bin/sh\nprintf %s "$1" > '${opened}'\n`)
  await ui.shortcut('Comma')
  await page.getByLabel('Editor').fill('my-editor')
  await page.getByLabel('Terminal font size').fill('18')
  await page.keyboard.press('Enter')
  await ui.palette('auth')
  await expect(ui.terminal).toHaveCSS('font-size', '18px')
  await page.getByRole('button', { name: 'Editor' }).click()
  await expect(() => expect(readFileSync(opened, 'utf8')).toBe(worktreePath)).toPass()

  await ui.palette('remove project')
  await expect(page.getByRole('alert')).toContainText('session')
})

test('Settings takes the focus, however it is opened', async ({ page, ui, repo }) => {
  await ui.start(repo, 'auth')
  await ui.open()
  for (const open of [() => ui.shortcut('Comma'), () => ui.palette('settings'), () => ui.button('Settings').click()]) {
    await ui.openSession('auth')
    await expect(ui.terminal).toContainText('is ready')
    await open()
    await expect(ui.column('Settings')).toBeFocused()
    await page.keyboard.press('Tab')
    await expect(page.getByLabel('Theme')).toBeFocused()
  }
})
