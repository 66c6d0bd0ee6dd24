import { expect, vi } from 'vitest'
import { agentTest } from './fixtures'

/** What the scripted model charges for each response. */
const EACH = 20
const SLOW = { timeout: 60_000 }

for (const agent of ['claude', 'codex', 'gemini']) {
  agentTest(agent)(
    `each response to ${agent} is counted once, across a fork and a resume`,
    { timeout: 180_000 },
    async ({ sennit, model, start }) => {
      const totals = async () => {
        const { today, sessions } = await sennit.call('usage.tokens')
        const byName = Object.fromEntries(sessions.map(({ name, tokens }) => [name, tokens?.total]))
        return { today: today.tokens?.total, partial: today.partial, ...byName }
      }
      const delegates = agent !== 'gemini'
      model.on('Side job', { reply: 'Side done.' })
      model.on('First idea', ...(delegates ? [{ delegate: 'Side job' }] : []), { reply: 'First.' })
      model.on('Second idea', { reply: 'Second.' })
      model.on('Third idea', { reply: 'Third.' })

      await start('source', { prompt: 'First idea' })
      await expect.poll(() => model.promptsWith(delegates ? 'Side job' : 'First idea'), SLOW).toBeDefined()
      await sennit.reaches('source', { status: 'done' }, SLOW)
      await sennit.call('session.fork', { session: 'source', name: 'fork', prompt: 'Second idea' })
      await sennit.reaches('fork', { status: 'done', lastReply: 'Second.' }, SLOW)
      await sennit.call('session.stop', { session: 'fork' })
      await sennit.call('session.resume', { session: 'fork' })
      await sennit.call('session.type', { session: 'fork', text: 'Third idea' })
      await sennit.reaches('fork', { status: 'done', lastReply: 'Third.' }, SLOW)

      await vi.waitFor(async () => {
        const today = model.requests.length * EACH
        expect(await totals()).toEqual({ today, partial: false, source: today - 2 * EACH, fork: 2 * EACH })
      }, SLOW)
    },
  )
}
