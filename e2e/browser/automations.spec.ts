import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { CONFIG, expect, test } from './window'

test('a trigger made in the window is saved and runs, and a ready scenario starts', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  const config = () => readFileSync(join(sennit.env.SENNIT_HOME, 'config.toml'), 'utf8')
  const field = (name) => page.getByLabel(name, { exact: true })
  sennit.config(`# Mind my comment\n${CONFIG}`)
  await ui.open()
  await ui.button('Automations', ui.sidebar).click()
  await expect(page.getByText('No triggers yet')).toBeVisible()

  await page.keyboard.press('n')
  await field('Name').fill('tests')
  await field('Sessions of the project').fill(repo)
  await page.getByLabel('Paths').fill('**/*.{ts,tsx}\n')
  await page.getByRole('textbox', { name: 'Command' }).fill('echo "<b>passed</b> in" {session_name}')
  await field('Debounce').fill('soon')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText('A duration reads')
  await ui.expectAccessible()
  await field('Debounce').fill('5s')
  await page.keyboard.press('Enter')
  const trigger = ui.card('tests')
  await expect(trigger).toContainText('When **/*.{ts,tsx} changes in api')
  await expect(trigger).toContainText('No session yet')
  await ui.start(repo, 'auth')
  await expect(trigger).toContainText('Watchingauth')
  expect(config()).toMatch(/^# Mind my comment\n[^]*\[\[trigger]][^]*debounce = "5s"/)

  await page.keyboard.press('r')
  await expect(ui.column('Runs')).toContainText('<b>passed</b> in auth')
  await page.keyboard.press('p')
  await expect(trigger).toContainText('None while it is paused')
  await ui.expectAccessible()
  await ui.button('Remove').click()
  await expect(page.getByText('No triggers yet')).toBeVisible()
  expect(config()).not.toContain('[[trigger]]')
  await ui.button('Undo').click()
  await ui.button('Resume').click()

  await ui.palette('edit a trigger')
  await page.getByRole('option', { name: 'Edit' }).filter({ hasNotText: 'trigger' }).click()
  await field('Kind of source').selectOption('schedule')
  await field('Cron').fill('0 9 * * 1-5')
  await field('In the project').fill(repo)
  await page.getByRole('textbox', { name: 'Command' }).fill('echo {date}')
  await ui.button('Save').click()
  await expect(trigger).toContainText(/Monday through Friday.*Next run.*09:00/)
  expect(config()).toContain('# Mind my comment')
  expect(config()).not.toContain('debounce')

  await ui.palette('Scenarios')
  const ready = (await sennit.call('scenario.ready')).find(({ needs }) => needs === 'session')
  await field('Goal').fill('Find the weak spot')
  await ui.button('Start', ui.card(ready.title)).click()
  const started = ui.column('Started')
  await expect(started).toContainText('Find the weak spot')
  await expect(ui.column('Notices')).toContainText(`Started ${ready.name}`)
  await expect(started.getByText('Running')).toHaveCount(ready.members.length)
  await ui.button('Stop', started).click()
  await expect(started.getByText('Stopped')).toHaveCount(ready.members.length)
  await ui.expectAccessible()
  await ui.button('Resume', started).click()
  await expect(started.getByText('Stopped')).toHaveCount(0)

  await ui.button('Mission Control', ui.sidebar).click()
  await page.getByTitle('Open the scenario').filter({ hasText: ready.members[0].role }).first().click()
  await ui.button('Delete', started).click()
  await ui.button('Delete', page.getByRole('dialog')).click()
  await expect(started).toBeHidden()
  await expect(ui.sidebar.getByTitle('auth', { exact: true })).toBeVisible()
})
