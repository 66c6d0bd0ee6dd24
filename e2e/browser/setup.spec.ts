import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { CONFIG, expect, test } from './window'

const COMMANDS = `setup = 'echo "Install?"; read answer; echo "got $answer"; test "$answer" = yes'
run = 'echo "serving on $SENNIT_PORT"; cat'
`

test('set-up is approved as read, watched, retried, and then the project runs', async ({ page, ui, sennit }) => {
  const repo = sennit.repo('web', { 'sennit.toml': COMMANDS })
  const { worktreePath } = await ui.start(repo, 'profile')
  await ui.open()
  await ui.button('Review set-up', ui.card('profile', 'Need Attention')).click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.locator('pre')).toHaveText(COMMANDS)
  await ui.expectAccessible()
  appendFileSync(join(worktreePath, 'sennit.toml'), '# added later\n')
  await ui.button('Approve').click()
  await expect(dialog.getByRole('alert')).toContainText('changed')
  await expect(dialog.locator('pre')).toContainText('# added later')
  await ui.button('Approve').click()

  async function answer(text) {
    await expect(page.getByText('Agents start here when')).toBeVisible()
    await expect(ui.terminal).toContainText(/Install\?\s*$/)
    await page.keyboard.type(`${text}\n`)
  }
  await ui.openSession('profile')
  await answer('no')
  await expect(page.getByRole('alert')).toContainText('Set-up failed')
  await ui.shortcut('M')
  await ui.button('Show log').click()
  await expect(ui.terminal).toContainText('got no')
  await ui.button('Retry set-up').click()
  await answer('yes')
  await expect(ui.terminal).toContainText('profile is ready')

  await ui.button('Run the project').click()
  await expect(ui.terminal).toContainText('serving on')
  const { port } = (await sennit.call('worktree.list')).find(({ path }) => path === worktreePath)
  await expect(ui.terminal).toContainText(`serving on ${port}`)
  await expect(ui.button(`Run :${port}`)).toHaveAttribute('aria-current', 'true')
})

test('set-up that an agent asks for on its own branch waits for a person', async ({ page, ui, sennit, repo }) => {
  sennit.config(
    `${CONFIG}delegable = true\n[[repos]]\npath = "${repo}"\nsetup = "echo installing"\n[agents.sh]\ncommand = "sh"\n`,
  )
  sennit.git(repo, 'branch', 'theirs', sennit.git(repo, 'commit-tree', '-p', 'main', '-m', 'More', 'main^{tree}'))
  await ui.start(repo, 'lead', { agent: 'sh' })
  await sennit.reaches('lead', ({ pid }) => pid)
  await sennit.call('session.type', {
    session: 'lead',
    text: 'sennit new child --base theirs --agent puppet --background\r',
    submit: false,
  })
  await ui.open()
  await ui.button('Review set-up', ui.card('child')).click()
  await expect(page.getByRole('dialog')).toContainText(/An agent asks.*echo installing/)
  await ui.button('Approve').click()
  await sennit.shows('child', 'child is ready')
})

test('Settings turns on start at login, and shows what the doctor finds', async ({ page, ui, sennit }) => {
  await ui.open()
  await ui.palette('doctor')
  const findings = page.getByRole('list', { name: 'Findings' })
  const { fix } = (await sennit.call('system.doctor')).find(({ name }) => /claude/i.test(name))
  await expect(findings).toContainText(fix.replaceAll('`', ''))
  await ui.expectAccessible()
  await page.getByRole('switch', { name: 'Start at login' }).click()
  await expect.poll(() => sennit.call('system.startAtLogin')).toMatchObject({ enabled: true })
})
