import { machineFixtures } from '../../test/machines/machine'
import { has } from '../../test/requirements'
import { inspect } from './inspection'
import { expect, PUPPET, test as base } from './window'

const test = base.extend(machineFixtures)

test.skip(!has('machines'), 'Needs sshd and Node 22')

test('a machine is added in Settings, runs a session, goes out of reach and back, and gives the session up', async ({
  page,
  ui,
  sennit,
  repo,
  box,
}) => {
  box.program('puppet', PUPPET)
  await sennit.call('project.add', { path: repo })
  await ui.open()
  await ui.palette('Settings')
  await ui.button('Add machine…').click()
  await page.getByLabel('Name').fill('box')
  await page.getByLabel('Arguments for ssh').fill(`-F ${box.sshConfig}`)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('article', { name: 'box' })).toContainText('connected')
  await expect(page.getByText('No coding agent was found there')).toBeVisible()
  await page.getByRole('article', { name: 'box' }).scrollIntoViewIfNeeded()
  await inspect(page, ui, 'machines')

  await ui.palette('New session')
  await page.getByLabel('Name').fill('far')
  await page.getByLabel('Run on').selectOption('box')
  await page.getByLabel('Name').press('Enter')
  await expect(ui.terminal).toContainText('puppet far is ready')
  expect((await sennit.call('session.get', { session: 'far' })).machine).toBe('box')

  box.wire.cut()
  await expect(page.getByText('Cannot reach box')).toBeVisible()
  await page.keyboard.type('blocked Which one?')
  box.wire.mend()
  await expect(ui.terminal).toContainText('blocked Which one?')
  await page.keyboard.press('Enter')
  await ui.palette('Mission Control')
  await expect(ui.card('far', 'Need Attention')).toContainText(/Which one\?.*box/)

  box.wire.cut()
  await expect(ui.card('far')).toContainText('box · as of')
  await inspect(page, ui, 'machine out of reach')
  box.wire.mend()
  await expect(ui.card('far')).not.toContainText('as of')

  await ui.card('far').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Move to another machine' }).click()
  await page.getByRole('dialog').getByRole('button', { name: /^Move/ }).click()
  await expect(page.getByText('Moved far to this machine')).toBeVisible()
  await expect(ui.card('far')).not.toContainText('box')
})
