import { expect, test } from './window'

for (const colorScheme of ['light', 'dark']) {
  test(`every screen passes axe and fits 900 px in the ${colorScheme} theme`, async ({ page, ui, repo }) => {
    async function check() {
      await ui.expectAccessible()
      expect(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0)
    }
    await page.emulateMedia({ colorScheme })
    await page.setViewportSize({ width: 900, height: 640 })
    await ui.open()
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await check()
    await page.getByRole('button', { name: 'Add a project' }).click()
    await expect(page.getByRole('option', { name: 'Code' })).toBeVisible()
    await check()
    await page.keyboard.press('Escape')

    const states = {
      asking: 'blocked Shall I?',
      finished: 'done',
      crashed: 'exit 3',
      ['long-'.repeat(12) + 'name']: 'working',
    }
    for (const [name, state] of Object.entries(states)) {
      await ui.start(repo, name, { prompt: 'Work' })
      await ui.tell(name, state)
    }
    await expect(ui.column('Need Attention').getByRole('article')).toHaveCount(2)
    await check()
    for (const key of ['N', 'K', 'Comma']) {
      await ui.shortcut(key)
      await check()
    }
    await ui.openSession('crashed')
    await expect(ui.terminal).toContainText('is ready')
    await check()
  })
}
