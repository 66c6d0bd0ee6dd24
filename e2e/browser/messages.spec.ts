import { expect, test } from './window'

test('a message keeps its text and recipient until it is sent, and the window says what becomes of it', async ({
  page,
  ui,
  sennit,
  repo,
}) => {
  await ui.start(repo, 'auth')
  await ui.start(repo, 'sh', { agent: 'shell' })
  await ui.open()
  const openMessages = () => ui.button('Messages', ui.sidebar).click()
  const field = page.getByRole('textbox', { name: 'Message' })
  const recipient = page.getByRole('combobox', { name: 'To' })
  const notices = page.getByRole('region', { name: 'Notices' })
  await openMessages()
  await recipient.selectOption('sh')
  await field.fill('Half a thought')
  await ui.openSession('auth')
  await page.reload()
  await openMessages()
  await expect(field).toHaveValue('Half a thought')

  await field.press('Enter')
  await expect(notices).toContainText('sh is a shell, so it will not see the message.')
  await expect(field).toHaveValue('')

  await ui.tell('auth', 'working')
  await sennit.reaches('auth', { status: 'running' })
  await recipient.selectOption('auth')
  await field.fill('Rebase')
  await field.press('Enter')
  await expect(notices).toContainText('auth is working, so the message waits until its turn ends.')
})

test('a reply on a card is kept across screens and a reload, and only for its own question', async ({
  page,
  ui,
  repo,
}) => {
  await ui.start(repo, 'auth')
  await ui.open()
  await ui.tell('auth', 'blocked Which database?')
  const reply = ui.card('auth').getByRole('textbox')
  await reply.fill('Postgres, because')
  await ui.button('Messages', ui.sidebar).click()
  await page.reload()
  await ui.sidebar.getByRole('button', { name: /^Mission Control/ }).click()
  await expect(reply).toHaveValue('Postgres, because')

  await ui.tell('auth', 'blocked Which cache?')
  await expect(ui.card('auth')).toContainText('Which cache?')
  await expect(reply).toHaveValue('')
})

test('a topic is started from the Messages screen', async ({ page, ui, sennit }) => {
  await ui.open()
  await ui.button('Messages', ui.sidebar).click()
  await page.getByLabel('New topic').fill('#release plans')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('textbox', { name: 'Message' })).toBeFocused()
  await page.keyboard.type('Friday')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('button', { name: /^release-plans/ })).toHaveAttribute('aria-current', 'page')
  expect(await sennit.call('message.list', { topic: 'release-plans' })).toMatchObject([{ body: 'Friday' }])
  await ui.expectAccessible()
})

test('a reply to a deleted session says so, and shows no other recipient', async ({ page, ui, sennit, repo }) => {
  await ui.start(repo, 'other')
  await ui.start(repo, 'auth', { agent: 'shell', prompt: 'sennit msg send user ready' })
  await ui.open()
  await ui.sidebar.getByRole('button', { name: 'Messages 1 unread' }).click()
  await sennit.cli('delete', 'auth', '-f')
  await expect(ui.sidebar.getByTitle('auth', { exact: true })).toBeHidden()
  await ui.button('Reply to auth').click()
  await expect(page.getByRole('combobox', { name: 'To' }).locator(':checked')).toHaveText('A deleted session')
  await expect(page.getByRole('alert')).toContainText('That session was deleted.')
  await page.getByRole('combobox', { name: 'To' }).selectOption('other')
  await expect(page.getByRole('alert')).toBeHidden()
})

test("the store's versions follow new writes, and the chosen one stays", async ({ page, ui, sennit }) => {
  const put = (value) => sennit.call('store.put', { shared: true, key: 'plan.md', value })
  const versions = page.getByRole('combobox', { name: 'Version' })
  await put('first')
  await ui.open()
  await ui.button('Messages', ui.sidebar).click()
  await ui.button('Store').click()
  await versions.selectOption({ index: 1 })
  await put('second')
  await expect(versions.getByRole('option')).toHaveCount(3)
  await expect(versions).toHaveJSProperty('selectedIndex', 2)
  await expect(page.locator('main pre')).toHaveText('first')
})
