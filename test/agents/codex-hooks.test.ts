import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { until, writeFiles } from '../sandbox'
import { agentTest } from './fixtures'
import { press } from './keys'

const test = agentTest('codex')

test('the user’s own hook runs beside Sennit’s, once the user has trusted it', async ({ sennit, model, start }) => {
  const mark = join(sennit.home, 'mark')
  const hooks = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command: `echo ran >> ${mark}` }] }] } })
  writeFiles(sennit.home, { '.codex/hooks.json': hooks })
  model.on('Say hello', { reply: 'Hello.' })
  await start('first', { prompt: 'Say hello' })
  await sennit.shows('first', '1 hook is new or changed')
  await sennit.reaches('first', { status: 'waiting' })
  expect(existsSync(mark)).toBe(false)
  await press(sennit, 'first', '2')
  await sennit.shows('first', '› 2. Trust all')
  await press(sennit, 'first', '\r')
  await sennit.reaches('first', { status: 'done', lastReply: 'Hello.' })

  await start('second', { prompt: 'Say hello' })
  await sennit.reaches('second', { status: 'done', lastReply: 'Hello.' })
  expect(readFileSync(mark, 'utf8')).toBe('ran\nran\n')
  expect(readFileSync(join(sennit.home, '.codex/hooks.json'), 'utf8')).toBe(hooks)
})

test('a reply given while the engine was dead is read from the transcript', async ({ sennit, model, start }) => {
  const thinking = model.gate()
  model.on('Work alone', { hold: thinking, reply: 'Finished alone.' })
  await start('alone', { prompt: 'Work alone' })
  await thinking.reached

  // The PTY host would restart a killed engine at once. Frozen first, it takes in nothing until the turn is over.
  const engine = await sennit.json('engine', 'status')
  process.kill(engine.pid, 'SIGSTOP')
  try {
    thinking.release()
    const folder = join(sennit.home, '.codex/sessions')
    const written = () => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'))
    await until(() => written().some((name) => readFileSync(join(folder, name), 'utf8').includes('task_complete')))
  } finally {
    process.kill(engine.pid, 'SIGKILL')
  }
  await sennit.reaches('alone', { status: 'done', lastReply: 'Finished alone.' })
})
