import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { modelFixture } from '../../test/agents/real-agent'
import { has } from '../../test/requirements'
import { expect, test } from './window'

const withAgents = test.extend({ claude: modelFixture('claude'), codex: modelFixture('codex') })

withAgents.describe(() => {
  withAgents.skip(!has('agents'))
  withAgents(
    'Claude plans, delegates to Claude and Codex and reports, while I answer from the board',
    async ({ page, ui, sennit, repo, claude, codex }) => {
      withAgents.setTimeout(180_000)
      const waiting = claude.gate()
      const child = (name, agent, worktree, prompt) => ({
        tool: 'create_session',
        input: { name, agent, worktree, prompt },
      })
      claude.on(
        'Build the profile page and its tests',
        { tool: 'write_notes', input: { text: 'PLAN: name, email, avatar' } },
        { tool: 'create_worktree', input: { branch: 'feature/profile-page' } },
        { tool: 'create_worktree', input: { branch: 'test/profile-page' } },
        child('page', 'claude', 'feature/profile-page', 'Implement the page'),
        child('tests', 'codex', 'test/profile-page', 'Write the tests'),
        { tool: 'send_message', input: { children: true, body: 'PARENT-SAYS use the form patterns' } },
        { tool: 'set_status', input: { text: 'Waiting on 2 children' } },
        { hold: waiting, tool: 'wait_for_sessions' },
        { reply: 'Both parts are done.' },
      )
      const steps = (reply) => [
        { tool: 'read_notes', input: { worktree: 'primary' } },
        { run: 'touch allowed', escalate: true },
        { ask: 'Keep the old picture?', options: ['Keep it', 'Clear it'] },
        { run: 'touch denied', escalate: true },
        { reply },
      ]
      claude.on('Implement the page', ...steps('The page renders.'))
      codex.on('Write the tests', ...steps('Unused: a denial ends its turn.'))
      codex.on('Denied: Not that file', { reply: 'The tests pass.' })
      await ui.open()
      await ui.start(repo, 'primary', {
        agent: 'claude',
        permissions: 'ask',
        prompt: 'Build the profile page and its tests',
      })
      await waiting.reached
      // The rule that Always makes for the first would answer the second, if that had not asked yet.
      await expect(ui.card('tests')).toContainText('touch allowed', { timeout: 60_000 })

      for (const name of ['page', 'tests']) {
        const card = ui.card(name)
        await expect(card).toContainText('touch allowed', { timeout: 60_000 })
        if (name === 'page') await ui.expectAccessible()
        await (name === 'page' ? ui.button('Always', card).click() : card.press('a'))
        await expect(card).toContainText('Keep the old picture?')
        if (name === 'page')
          await card
            .getByRole('textbox')
            .fill('Ask the designer')
            .then(() => page.keyboard.press('Enter'))
        else await ui.button('Clear it', card).click()
        await expect(card).toContainText('touch denied')
        await card.getByRole('textbox').fill('Not that file')
        await page.keyboard.press('Enter')
        const { worktreePath } = await sennit.reaches(name, { status: 'done' })
        expect(['allowed', 'denied'].map((file) => existsSync(join(worktreePath, file)))).toEqual([true, false])
        const model = name === 'page' ? claude : codex
        for (const text of ['PLAN: name', 'PARENT-SAYS', 'Not that file'])
          expect([name, text, model.timesTold(text)]).toEqual([name, text, 1])
        expect(model.requests.at(-1).messages.filter(({ role }) => role === 'tool')[2].text).toContain(
          name === 'page' ? 'Ask the designer' : 'Clear it',
        )
        if (name === 'page') await removeRule(page, ui)
      }

      await sennit.cli('engine', 'restart')
      waiting.release()
      await page.mouse.move(0, 0)
      await expect(ui.card('primary', 'Done')).toContainText('Both parts are done.')
      expect(claude.requests.at(-1).messages.findLast(({ role }) => role === 'tool').text).toMatch(
        /The page renders.*The tests pass/,
      )
    },
  )
})

async function removeRule(page, ui) {
  await ui.button('Settings').click()
  await ui.button('Remove the rule to run a command: touch allowed').click()
  await expect(page.getByText('Nothing yet.')).toBeVisible()
  await ui.shortcut('M')
}

test('a mouse drag links a worktree, whose diff and notes then show live', async ({ page, ui, sennit, repo }) => {
  const { worktreePath } = await ui.start(repo, 'types')
  await Promise.all(['web', 'docs'].map((name) => ui.start(repo, name)))
  await ui.open()
  await ui.card('docs').dragTo(ui.sidebar.getByTitle('types', { exact: true }))
  await expect(ui.card('types')).toContainText('1 linked')
  await ui.openSession('web')
  await ui.sidebar.getByTitle('types', { exact: true }).dragTo(page.getByText('Drop a worktree here'))
  const link = page.getByRole('listitem', { name: 'api / types' })
  await expect(link).toContainText('+0')
  writeFileSync(join(worktreePath, 'user.ts'), 'one\ntwo\n')
  await sennit.cli('notes', 'set', '--session', 'types', 'User has an avatar')
  await expect(link).toContainText(/\+2.*User has an avatar/)
  await ui.expectAccessible()
  await ui.button('Unlink api / types').click()
  await ui.palette('link a worktree')
  await page.keyboard.type('docs')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('region', { name: 'Linked worktrees' }).getByRole('listitem')).toHaveText([/docs/])
})

test('a link shows at both ends, and a second drop leaves its right to edit', async ({ page, ui, sennit, repo }) => {
  await Promise.all(['types', 'web'].map((name) => ui.start(repo, name)))
  await sennit.cli('link', 'web', 'types', '--write')
  await ui.open()
  await ui.card('types').dragTo(ui.sidebar.getByTitle('web', { exact: true }))
  await expect(ui.column('Notices')).toContainText('types is already linked to web.')
  await ui.openSession('types')
  const linkedFrom = ui.column('Linked from').getByRole('button')
  await expect(linkedFrom).toHaveText([/web.*Can edit/])
  await ui.expectAccessible()
  await sennit.cli('link', 'web', 'types')
  await expect(linkedFrom).toHaveText([/web.*Read-only/])
  await linkedFrom.click()
  await expect(page.getByRole('heading', { name: 'web', level: 1 })).toBeVisible()
  await expect(ui.column('Linked from')).toBeHidden()
})

test('the Messages screen shows my inbox, topics and the store, as text', async ({ page, ui, sennit, repo }) => {
  await ui.start(repo, 'auth', {
    agent: 'shell',
    prompt: 'sennit msg send user "<b>ready</b>" --reply-to verdicts; sennit store put a.md kept',
  })
  await ui.open()
  await ui.sidebar.getByRole('button', { name: 'Messages 1 unread' }).click()
  await expect(page.getByRole('list', { name: 'Messages' })).toContainText('<b>ready</b>')
  await ui.expectAccessible()
  await ui.button('Reply to auth').click()
  await page.keyboard.type('Looks good\n')
  await ui.button('Mark all read').click()
  await expect(ui.button('Messages', ui.sidebar)).toBeVisible()
  await page.getByRole('button', { name: /^verdicts/ }).click()
  await expect(page.getByRole('list', { name: 'Messages' })).toContainText('Looks good')
  await ui.button('Store').click()
  await expect(page.locator('pre')).toHaveText('kept')
  await ui.expectAccessible()
  await ui.button('Remove').click()
  await ui.button('Undo').click()
  await expect.poll(async () => (await sennit.run(['store', 'get', 'a.md'], { cwd: repo })).stdout).toBe('kept')
})
