import { modelFixture } from '../../test/agents/real-agent'
import { addPuppet } from '../../test/puppet'
import { has } from '../../test/requirements'
import { expect, test as base } from '../fixtures'

const test = base.extend({ model: modelFixture('claude') })

test.skip(!has('agents'), 'Needs the real agent CLIs')

test('the status bar follows today’s tokens, and opens them by day and session', async ({
  page,
  sennit,
  repo,
  model,
}) => {
  const order = addPuppet(sennit)
  const thinking = model.gate()
  model.on('Fix the login', { hold: thinking, reply: 'Fixed.' })
  await sennit.call('session.create', { name: 'login', repo, agent: 'claude', prompt: 'Fix the login' })
  await page.setViewportSize({ width: 900, height: 640 })
  await page.goto((await sennit.cli('open', '--browser')).trim())
  const totals = page.getByRole('button', { name: /tokens today/ })
  await expect(totals).toHaveText(/^Agents \d+ MB0 tokens today$/)
  thinking.release()
  await expect(totals).toContainText('20 tokens today')
  await sennit.call('session.create', { name: 'other', repo })
  order('other', 'report working')
  await expect(totals).toContainText('20+ tokens today')

  await page.getByRole('article', { name: 'login' }).press('Enter')
  await page.getByRole('button', { name: '20 tokens', exact: true }).click()
  await expect(page.getByRole('table', { name: 'By day' })).toContainText('20+')
  await expect(page.getByRole('row', { name: /^login 20 10 10 0 0 \d+ MB$/ })).toBeVisible()
  await expect(page.getByRole('row', { name: /^other unknown/ })).toBeVisible()
})
