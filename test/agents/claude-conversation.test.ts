import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { until, writeFiles } from '../sandbox'
import { claudeTest as test } from './fixtures'

const said = (model, text) => model.promptsWith(text).map((prompt) => prompt.trim())

test('typed text reaches the model as the user’s own words, and wait prints the reply', async ({
  sennit,
  model,
  start,
}) => {
  const lines = ['Review this:', '', '- one “é” 日本語', `- ${'two '.repeat(300)}end`, '- three', 'in C:\\']
  const reply = `Reviewed. ${'Fine. '.repeat(200)}The end.`
  model.on('Review this', { reply })
  await start('review')
  // Before Claude has drawn its prompt.
  await sennit.cli('type', 'review', lines.join('\n'))
  expect(await sennit.cli('wait', 'review')).toContain(reply)
  expect(said(model, 'Review this')).toEqual([lines.join('\n')])

  model.on('Next', { reply: 'Done next.' })
  await sennit.cli('type', 'review', '--no-newline', 'half a thought')
  await sennit.shows('review', 'half a thought')
  await sennit.cli('type', 'review', 'Next')
  await sennit.reaches('review', { lastReply: 'Done next.' })
  expect(said(model, 'Next').at(-1)).toBe('Next')
  await sennit.shows('review', 'half a thought')
})

test('the model, the permissions and any first prompt are passed as given', async ({ sennit, model, start }) => {
  model.on('mcp', { write: 'notes.txt', content: 'Hello\n' }, { reply: 'Written.' })
  model.on('--version', { reply: 'Not a flag.' })
  const { worktreePath } = await start('word', { prompt: 'mcp', model: 'my-model', permissions: 'edits' })
  await sennit.reaches('word', { status: 'done', lastReply: 'Written.' })
  expect(readFileSync(join(worktreePath, 'notes.txt'), 'utf8')).toBe('Hello\n')
  expect(model.requests.at(-1).model).toBe('my-model')

  const prompt = '--version\n$(touch made) "quoted"'
  const flag = await start('flag', { prompt })
  await sennit.reaches('flag', { status: 'done', lastReply: 'Not a flag.' })
  expect(said(model, '--version')).toEqual([prompt])
  expect(existsSync(join(flag.worktreePath, 'made'))).toBe(false)
})

test('resume continues the session’s own conversation, also after /clear', async ({ sennit, model, start }) => {
  const say = async (text) => {
    model.on(text, { reply: `Got: ${text}` })
    await sennit.cli('type', 'mine', text)
    expect(await sennit.cli('wait', 'mine')).toContain(`Got: ${text}`)
    return said(model, text)
  }
  const restart = async () => {
    await sennit.cli('stop', 'mine')
    await sennit.cli('resume', 'mine')
  }
  const clear = async () => {
    await sennit.cli('type', 'mine', '/clear')
    await sennit.reaches('mine', { status: 'idle', lastReply: null })
  }
  const spoken = (prompts) => prompts.filter((prompt) => !prompt.startsWith('<'))

  // With no prompt yet there is nothing to resume, so it starts fresh.
  await start('mine')
  await sennit.shows('mine', '❯')
  await restart()
  expect(await say('First word')).toEqual(['First word'])

  await start('other', { prompt: 'A later conversation' })
  await sennit.reaches('other', { status: 'done' })
  await restart()
  expect(await say('Second word')).toEqual(['First word', 'Second word'])

  await clear()
  await say('Third word')
  await restart()
  expect(spoken(await say('Fourth word'))).toEqual(['Third word', 'Fourth word'])

  await clear()
  await restart()
  expect(spoken(await say('Fifth word'))).toEqual(['Fifth word'])
})

test('with hooks turned off, resume still continues and does not repeat the prompt', async ({
  sennit,
  model,
  start,
}) => {
  writeFiles(sennit.home, { '.claude/settings.json': JSON.stringify({ disableAllHooks: true }) })
  model.on('First word', { reply: 'Got the first.' })
  await start('quiet', { prompt: 'First word', permissions: 'ask' })
  await sennit.reaches('quiet', { status: 'done' })
  await sennit.cli('stop', 'quiet')
  await sennit.cli('resume', 'quiet')
  await sennit.cli('type', 'quiet', 'Second word')
  await sennit.cli('wait', 'quiet')
  expect(said(model, 'Second word')).toEqual(['First word', 'Second word'])
  expect(model.requests).toHaveLength(2)
})

test('what Claude did while the engine was dead is picked up', async ({ sennit, model, start }) => {
  const thinking = model.gate()
  const reply = `Finished alone. ${'More. '.repeat(200)}The end.`
  model.on('Work alone', { hold: thinking, reply })
  model.on('Once more', { run: 'touch again' })
  await start('alone', { prompt: 'Work alone' })
  await thinking.reached
  const { pid, worktreePath } = await sennit.call('session.get', { session: 'alone' })

  // The PTY host would restart a killed engine at once. Frozen first, it takes in nothing until the turn is over.
  const engine = await sennit.json('engine', 'status')
  process.kill(engine.pid, 'SIGSTOP')
  try {
    thinking.release()
    const transcripts = join(sennit.home, '.claude/projects', worktreePath.replaceAll(/[^a-z\d]/gi, '-'))
    const written = () => readdirSync(transcripts).filter((name) => name.endsWith('.jsonl'))
    await until(() => written().some((name) => readFileSync(join(transcripts, name), 'utf8').includes('turn_duration')))
  } finally {
    process.kill(engine.pid, 'SIGKILL')
  }

  await sennit.reaches(
    'alone',
    ({ status, lastReply }) => status === 'done' && lastReply?.startsWith('Finished alone.'),
  )
  expect(await sennit.cli('wait', 'alone')).toContain(reply)

  // The same process, whose hooks reach the new engine.
  await sennit.cli('type', 'alone', 'Once more')
  expect(await sennit.reaches('alone', ({ attention }) => attention?.detail === 'touch again')).toMatchObject({ pid })
})
