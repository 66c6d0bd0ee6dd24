import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { defineEchoAgent } from '../../test/cli-process'
import { test } from '../../test/fixtures'
import { until, writeFiles } from '../../test/sandbox'

const names = (items) => items.map(({ name }) => name)
const says = (code, message) => ({ code, stderr: expect.stringContaining(message) })

test('a script forks, deletes, restores and erases, and nothing goes unasked', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const auth = await sennit.json('new', 'auth', '--repo', repo, '--branch', 'fix/auth', '--prompt', 'slow')
  expect(auth.branch).toBe('fix/auth')
  writeFiles(auth.worktreePath, { 'draft.txt': 'unsaved' })
  const { worktreePath } = await sennit.json('fork', 'auth', 'copy')
  await sennit.cli('stop', 'auth')
  expect(await sennit.run(['wait', 'auth'])).toMatchObject(says(0, 'stopped before it finished'))
  await sennit.cli('type', 'copy', 'risky')
  await sennit.reaches('copy', { status: 'waiting' })
  expect(await sennit.run(['clear', 'copy'])).toMatchObject(says(0, 'still waiting'))

  expect(await sennit.run(['delete', '-f'])).toMatchObject(says(2, '--stopped'))
  expect(await sennit.run(['delete', 'copy'])).toMatchObject(says(2, 'add -f'))
  expect(names(await sennit.json('delete', '--stopped', '--dry-run'))).toEqual(['auth'])
  expect(await sennit.run(['delete', '--repo', 'api', '-f'])).toMatchObject(says(0, 'sennit restore copy'))
  expect(existsSync(worktreePath)).toBe(false)
  expect(names(await sennit.json('list', '--deleted', '--repo', 'api')).toSorted()).toEqual(['auth', 'copy'])
  await sennit.cli('restore', 'copy')
  expect(readFileSync(join(worktreePath, 'draft.txt'), 'utf8')).toBe('unsaved')
  expect(await sennit.cli('trash', 'list')).toMatch(/\nauth +\S+ +fix\/auth .* k?B\n$/)
  expect(await sennit.run(['trash', 'empty'])).toMatchObject(says(2, 'erases auth for good'))
  expect(await sennit.json('trash', 'empty', '-f')).toEqual({ erased: 1 })
})

test('a session starts in a worktree, in place or in no repository', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const path = (await sennit.run(['worktree', 'create', 'docs'], { cwd: repo })).stdout.trim()
  rmSync(path, { recursive: true })
  expect(await sennit.cli('worktree', 'list')).toMatch(/docs +managed +missing/)
  await sennit.cli('worktree', 'repair', 'docs')
  writeFiles(repo, { 'docs/index.md': '' })
  const start = async (cwd, ...args) => JSON.parse((await sennit.run(['new', ...args, '--json'], { cwd })).stdout)
  expect(await start(repo, 'a', '--worktree', 'docs')).toMatchObject({ worktreePath: path })
  expect(await start(path, 'b', '--worktree', '.')).toMatchObject({ worktreePath: path })
  expect(await start(repo, 'c', '--in-place')).toMatchObject({ worktreePath: repo })
  expect(await start(repo, 'd', '--in-place', '--allow-concurrent')).toMatchObject({ worktreePath: repo })
  expect(await start(repo, 'e', '--no-repo')).toMatchObject({ repo: null })
  expect(await sennit.run(['new', 'f', '--no-repo', '--repo', repo])).toMatchObject(says(2, 'cannot be used with'))
  await sennit.cli('worktree', 'create', 'spare', '--repo', repo)
  expect(await sennit.run(['worktree', 'remove', 'spare'])).toMatchObject(says(0, 'sennit restore spare'))
})

test('a script approves a sennit.toml, skips a failed set-up and runs the project', async ({ sennit }) => {
  defineEchoAgent(sennit)
  const repo = sennit.repo('api', { 'sennit.toml': 'setup = "false" # \u202e\nrun = "echo serving; sleep 600"\n' })
  await sennit.cli('new', 'auth', '--repo', repo)
  expect(await sennit.run(['project', 'trust'], { cwd: repo })).toMatchObject(says(2, 'setup = "false" # \\u202e'))
  await sennit.cli('project', 'trust', 'api', '-f')
  await until(async () => (await sennit.cli('worktree', 'list')).includes('set-up: failed'))
  await sennit.cli('setup', 'auth', '--skip')
  await sennit.reaches('auth', { status: 'idle' })
  await sennit.cli('run', 'auth')
  await until(async () => (await sennit.cli('logs', 'auth', '--tab', 'run')).includes('serving'))
  await sennit.cli('run', 'auth', '--stop')
  expect(await sennit.json('list')).toMatchObject([{ tabs: [] }])
})

test('a mistake in the config is said once, and doctor finds it', async ({ sennit, repo }) => {
  sennit.config('default_agent = 3\n')
  const { stderr } = await sennit.run(['new', 'auth', '--repo', repo])
  expect(stderr.match(/\w+: \S+config\.toml:1/g)).toEqual([expect.stringMatching(/^error/)])
  expect(await sennit.run(['doctor'])).toEqual({
    code: 1,
    stderr: '',
    stdout: expect.stringMatching(/problem +Config/),
  })
})

test('doctor says why the engine cannot start', async ({ sennit }) => {
  writeFileSync(sennit.env.SENNIT_HOME, '')
  const { code, stdout } = await sennit.run(['doctor'])
  expect([code, stdout]).toEqual([1, expect.stringMatching(/problem +Engine[^]*problem +Data folder[^]*ok +git/)])
})

test('a browser opened from a shell session is no part of that session', async ({ sennit, repo }) => {
  const seen = join(sennit.root, 'seen')
  sennit.program('browser', `#!/bin/sh\nenv > '${seen}'\n`)
  await sennit.cli('new', 'term', '--repo', repo, '--agent', 'shell')
  await sennit.cli('type', 'term', 'BROWSER=browser sennit open --browser')
  expect((await until(() => readFileSync(seen, 'utf8'))).match(/^SENNIT_\w+/gm)).toEqual(['SENNIT_HOME'])
})
