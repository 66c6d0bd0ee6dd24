import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { defineEchoAgent } from '../../test/cli-process'
import { test } from '../../test/fixtures'

const names = (sessions) => sessions.map(({ name }) => name)
const failure = (code, message) => ({ code, stdout: '', stderr: expect.stringContaining(message) })

test('a script can start an agent, prompt it, wait for its reply, stop it and resume it', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const started = await sennit.run(['new', 'auth', '--prompt', 'first'], { cwd: repo })
  expect(started).toEqual({ code: 0, stdout: '', stderr: expect.stringContaining('sennit logs -f auth') })
  expect(await sennit.cli('wait', 'auth')).toBe('did first\n')

  await sennit.run(['type', 'auth'], { input: '\ufeffsecond\r\n' })
  expect(await sennit.json('wait', 'auth')).toMatchObject([{ name: 'auth', repo, lastReply: 'did second' }])
  expect(await sennit.cli('logs', 'auth')).toContain('heard <second>\n')
  expect(await sennit.json('clear', 'auth')).toMatchObject([{ status: 'idle' }])

  await sennit.cli('type', 'auth', 'slow')
  expect(await sennit.run(['wait', 'auth', '--timeout', '200ms'])).toEqual(failure(124, 'Timed out'))
  await sennit.cli('type', 'auth', 'risky')
  expect(await sennit.run(['wait', 'auth'])).toMatchObject({ code: 1, stderr: expect.stringContaining('May I?') })
  expect((await sennit.run(['wait', 'auth', '--status', 'waiting'])).code).toBe(0)
  expect(await sennit.cli('list')).toMatch(/^NAME +STATUS.*\nauth +waiting +echo +api +\S*auth +permission: May I\?\n$/)
  expect(await sennit.run(['type', 'auth', 'yes'])).toEqual(failure(1, '--no-newline'))
  await sennit.run(['type', 'auth', '--no-newline'], { input: 'yes\r' })
  await sennit.reaches('auth', { lastReply: 'did yes' })

  expect(await sennit.run(['stop', 'nobody', 'auth'])).toEqual(failure(1, 'nobody'))
  expect(names(await sennit.json('list', '--status', 'stopped'))).toEqual(['auth'])
  expect(await sennit.json('resume', 'auth')).toMatchObject([{ pid: expect.any(Number) }])
})

test('--repo takes a path or a name, and mistakes exit 1 or 2 with a way out', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const web = sennit.repo('web')
  mkdirSync(join(repo, 'src'))
  expect((await sennit.run(['project', 'add'], { cwd: join(repo, 'src') })).code).toBe(0)
  writeFileSync(join(sennit.root, 'task.md'), Buffer.from('\ufeffone\r\ntwo\r\n', 'utf16le'))
  await sennit.cli('new', 'by-name', '--repo', 'api', '--prompt-file', 'task.md')
  await sennit.shows('by-name', 'heard <one\ntwo>')
  await sennit.run(['new', 'by-folder', '--repo', 'web'], { cwd: dirname(web) })

  expect(names(await sennit.json('list', '--repo', web))).toEqual(['by-folder'])
  expect(await sennit.json('list', '--repo', 'api', '--status', 'stopped')).toEqual([])
  expect(names(JSON.parse((await sennit.run(['list', '--json'], { cwd: web })).stdout))).toHaveLength(2)
  expect(await sennit.cli('project', 'list')).toBe(`NAME  PATH\napi   ${repo}\nweb   ${web}\n`)

  expect(await sennit.run(['new', 'lost'])).toEqual(failure(1, 'git init'))
  expect(await sennit.run(['new', 'by-name', '--repo', repo])).toEqual(failure(1, 'by-name'))
  expect(await sennit.run(['new', 'two words', '--repo', repo])).toEqual(failure(2, 'A name starts with'))
  expect(await sennit.run(['new', 'a', '--repo', repo, '--prompt-file', 'nowhere'])).toEqual(failure(1, 'nowhere'))
  expect(await sennit.run(['project', 'remove', 'api'])).toEqual(failure(1, 'session'))
  await sennit.cli('project', 'add', sennit.repo('spare'))
  expect(await sennit.json('project', 'remove', 'spare')).toMatchObject({ name: 'spare' })

  sennit.config('default_agent = \n')
  expect(await sennit.run(['list'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^warning: .*config\.toml/),
  })
})

test('inside a session, commands act as that session wherever they run', async ({ sennit, repo }) => {
  sennit.program('parent', '#!/bin/sh\ncd /\nsennit status Delegating\nsennit new child --agent cat\nexec cat\n')
  sennit.config('[agents.parent]\ncommand = "parent"\n[agents.cat]\ndelegable = true\ncommand = "cat"\n')
  const { id } = await sennit.json('new', 'lead', '--repo', repo, '--agent', 'parent')
  await sennit.shows('lead', 'Started child')
  expect(await sennit.json('list')).toMatchObject([{ summary: 'Delegating' }, { parent: id, repo }])
})

test("an agent's control characters reach the terminal only with logs --raw", async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const prompt = 'a\x1b[31mb\x07c\u009b2Jd\u202ee'
  await sennit.cli('new', 'loud', '--repo', repo, '--prompt', prompt)
  const outputs = [await sennit.cli('wait', 'loud'), await sennit.cli('logs', 'loud'), await sennit.cli('list')]
  await sennit.cli('status', '--session', 'loud', prompt)
  outputs.push(await sennit.cli('list'), await sennit.cli('list', '--json'))
  outputs.push(await sennit.cli('events', '--since', '0', '--filter', 'session:*', '--count', '1'))
  for (const output of outputs) expect(output).toMatch(/^(?:[^\p{Cc}\u202e]|\n)+$/u)
  expect(await sennit.cli('logs', 'loud', '--raw')).toContain('\x1b[31m')
})

test('wait --contains sees old and new output, and fails once no match can come', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  for (const name of ['one', 'two']) await sennit.cli('new', name, '--repo', repo, '--prompt', name)
  expect(names(await sennit.json('wait', 'one', 'two', '--contains', '^heard <\\w+>$'))).toEqual(['one', 'two'])
  const later = sennit.json('wait', 'one', 'two', '--any', '--contains', 'heard <later>')
  await sennit.cli('type', 'two', 'later')
  expect(names(await later)).toEqual(['two'])
  const never = sennit.run(['wait', 'one', 'two', '--contains', 'unheard'])
  await sennit.cli('type', 'one', 'quit')
  expect(await never).toEqual(failure(1, 'one ended without printing /unheard/'))
})
