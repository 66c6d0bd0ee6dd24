import { expect } from 'vitest'
import { until } from '../sandbox'
import { claudeTest as test } from './fixtures'

test('Claude started on a task is given the rules and its context, and its work goes to review', async ({
  sennit,
  repo,
  model,
  start,
}) => {
  const kb = (name, input) => sennit.call(`kb.${name}`, { repo, ...input })
  await kb('init')
  await kb('create', { type: 'context', title: 'Stack', body: 'Deploys happen on Tuesdays.' })
  await kb('create', { type: 'spec', title: 'OAuth', body: 'Tokens last nine minutes.' })
  const { slug } = await kb('create', { type: 'task', title: 'Refresh', body: 'Renew early, as in [[specs/oauth]].' })
  model.on('Work on the task', { write: 'refresh.txt', content: 'Early\n' }, { reply: 'Renewed.' })
  await start('refresh', { task: slug, permissions: 'edits' })
  await sennit.reaches('refresh', { status: 'done', lastReply: 'Renewed.' })
  for (const text of ['Claim a task before you start', 'Renew early', 'on Tuesdays', 'nine minutes'])
    expect(model.timesTold(text), text).toBe(1)
  await until(async () => (await kb('show', { slug })).status === 'review')
})
