import { CONFIG, expect, test } from './window'

test('a link lets the page in for good, and a bad one says how to get another', async ({ page, ui, sennit }) => {
  const { origin, singleUseToken } = await sennit.call('browser.access')
  await page.goto(`${origin}/#token=wrong`)
  await expect(page.getByText('sennit open --browser')).toBeVisible()
  await ui.expectAccessible()

  await page.goto(`${origin}/#token=${singleUseToken}`)
  await expect(page.getByText('Engine running')).toBeVisible()
  expect(page.url()).toBe(`${origin}/`)
  await page.goto('about:blank')
  await page.goto(`${origin}/#token=${singleUseToken}`)
  await expect(page.getByText('Engine running')).toBeVisible()
})

test('the window outlives the engine: it reconnects, and resumes what was cut off', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  await ui.start(repo, 'auth', { prompt: 'Work' })
  await ui.open()
  await ui.openSession('auth')
  await expect(ui.terminal).toContainText('is ready')
  await sennit.cli('engine', 'restart')
  await ui.tell('auth', 'working after the restart')
  await expect(ui.terminal).toContainText('after the restart')
  await page.keyboard.type('blocked Typed in the window\n')
  await sennit.reaches('auth', { status: 'waiting' })

  await ui.shortcut('M')
  await sennit.cli('engine', 'stop', '-f')
  await expect(page.getByRole('alert')).toContainText('Lost the engine')
  await expect(ui.card('auth')).toBeVisible()
  await sennit.cli('engine', 'start')
  await expect(page.getByText('Lost the engine')).toBeHidden()
  await page.getByRole('button', { name: 'Resume all' }).click()
  await sennit.reaches('auth', ({ pid }) => pid !== null)
  await expect(page.getByRole('button', { name: 'Resume all' })).toBeHidden()
})

test('a mistake in the config shows until it is mended', async ({ page, ui, sennit }) => {
  await ui.open()
  sennit.config(`${CONFIG}[ui]\ntheme = "purple"\n`)
  await expect(page.getByRole('alert')).toContainText('ui.theme')
  sennit.config(CONFIG)
  await expect(page.getByRole('alert')).toBeHidden()
})
