import { existsSync } from 'node:fs'
import { spawn } from 'node-pty'
import { expect } from 'vitest'
import { defineEchoAgent, startCli } from '../../test/cli-process'
import { test } from '../../test/fixtures'
import { cliPath, until, writeFiles } from '../../test/sandbox'

const expectGone = (...pids) => pids.forEach((pid) => expect(() => process.kill(pid, 0)).toThrow('ESRCH'))
const parseLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('wait, events and logs -f carry on through a restart and a crash of the engine', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  sennit.program(
    'counter',
    '#!/bin/sh\ni=0\nwhile [ ! -e enough ]; do i=$((i+1)); echo "n$i"; sleep 0.02; done\necho end\n',
  )
  sennit.config('[agents.echo]\ncommand = "echo-agent"\n[agents.counter]\ncommand = "counter"\n')
  const agent = await sennit.json('new', 'slow', '--repo', repo, '--agent', 'echo', '--prompt', 'slow')
  const counter = await sennit.json('new', 'counter', '--repo', repo, '--agent', 'counter')
  const wait = startCli(sennit, 'wait', 'slow')
  const events = startCli(sennit, 'events', '--since', '0')
  const logs = startCli(sennit, 'logs', 'counter', '-f', '--lines', '10000')
  const logsAdvance = (from = logs.stdout.length) =>
    until(() => logs.stdout.length > from + 50 || logs.child.exitCode !== null)
  await until(() => events.stdout && logs.stdout)

  const before = await sennit.json('engine', 'status')
  const after = await sennit.json('engine', 'restart')
  expect(after).toMatchObject({ ptyHostPid: before.ptyHostPid, liveSessions: 2 })
  expect(after.pid).not.toBe(before.pid)
  await logsAdvance()
  expect([logs.child.exitCode, logs.stderr]).toEqual([null, ''])
  process.kill(after.pid, 'SIGKILL')
  await logsAdvance()

  await sennit.cli('type', 'slow', 'the rest')
  expect([await wait.exited, wait.stdout]).toEqual([0, 'did the rest\n'])
  await sennit.reaches('slow', { pid: agent.pid })
  writeFiles(counter.worktreePath, { enough: '' })
  expect([await logs.exited, logs.stderr]).toEqual([0, ''])
  const lines = logs.stdout.trim().split('\n')
  expect(lines).toEqual([...lines.slice(1).map((_, index) => `n${index + 1}`), 'end'])

  await until(() => events.stdout.includes('session:stopped'))
  await sennit.cli('engine', 'stop', '-f')
  expect([await events.exited, events.stderr]).toEqual([1, expect.stringContaining('The engine has stopped')])
  expect(existsSync(sennit.paths.engineSocket)).toBe(false)
  const numbers = parseLines(events.stdout).map(({ seq }) => seq)
  expect(numbers).toEqual(numbers.map((_, index) => index + 1))
})

test('events stop at a count or a silence, and a closed pipe ends a stream quietly', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  await sennit.cli('new', 'auth', '--repo', repo, '--prompt', 'it')
  const done = await sennit.cli('events', '--since', '0', '--filter', 'session:{done,waiting}', '--count', '1')
  expect(parseLines(done)).toMatchObject([{ type: 'session:done', session: { name: 'auth' } }])
  expect(await sennit.cli('events', '--filter', 'project:*', '--idle-timeout', '0.1')).toBe('')

  for (const args of [['events', '--since', '0'], ['logs', 'auth', '-f'], ['list'], ['--help']]) {
    const command = startCli(sennit, ...args)
    command.child.stdout.destroy()
    expect([await command.exited, command.stderr], args[0]).toEqual([0, ''])
  }
})

test('engine stop asks before it ends agents, and returns with no process left', async ({ sennit, repo }) => {
  defineEchoAgent(sennit)
  const session = await sennit.json('new', 'auth', '--repo', repo)
  const { pid, ptyHostPid } = await sennit.json('engine', 'status')
  const stopAnswering = (answer) => {
    const terminal = spawn(process.execPath, [cliPath, 'engine', 'stop'], { env: sennit.env })
    terminal.onData((text) => text.includes('[y/N]') && terminal.write(answer))
    return new Promise((done) => terminal.onExit(({ exitCode }) => done(exitCode)))
  }
  expect(await sennit.run(['engine', 'stop'])).toMatchObject({ code: 2, stderr: expect.stringContaining('add -f') })
  expect(await stopAnswering('\r')).toBe(1)
  await sennit.reaches('auth', { pid: session.pid })
  expect(await stopAnswering('y\r')).toBe(0)
  expectGone(pid, ptyHostPid, session.pid)

  const [resumed] = await sennit.json('resume', '--all')
  const second = await sennit.json('engine', 'status')
  await sennit.call('engine.stop', { keepAgents: true })
  await until(async () => (await sennit.run(['engine', 'status'])).code === 1)
  await sennit.cli('engine', 'stop', '-f')
  expectGone(second.ptyHostPid, resumed.pid)
})
