import { spawnSync } from 'node:child_process'
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect } from 'vitest'
import { test } from '../../test/fixtures'

test('wrong usage exits 2, names the mistake on stderr and starts no engine', async ({ sennit }) => {
  writeFileSync(join(sennit.root, 'image.png'), Buffer.from([0x89, 0x50, 0xff, 0x00]))
  const mistakes = [
    [['lst'], 'Did you mean list?'],
    [['new'], "missing required argument 'name'"],
    [['new', 'a', '--permissions', 'all'], 'ask, edits, auto, bypass'],
    [['new', 'a', '--prompt', 'x', '--prompt-file', 'y'], 'cannot be used with'],
    [['new', 'a', '--prompt-file', 'image.png'], 'not UTF-8'],
    [['new', 'a', '--prompt-file', '/dev/zero'], 'over the limit'],
    [['new', 'a', '--prompt-file', '-'], 'holds no text'],
    [['list', '--repo', ''], "a path or a project's name"],
    [['logs', 'a', '--lines', '0'], 'whole number'],
    [['wait', 'a', '--timeout', 'soon'], '90s'],
    [['wait', 'a', '--timeout', '30d'], 'The limit is 24d'],
    [['wait', 'a', '--contains', '('], 'Invalid regular expression'],
    [['type', 'a'], 'No text was given'],
    [['status', 'busy'], '--session'],
    [['resume'], '--all'],
    [['project'], 'Usage: sennit project'],
  ]
  for (const [args, message] of mistakes) {
    expect(await sennit.run(args), args.join(' ')).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    })
  }
  expect(existsSync(sennit.env.SENNIT_HOME)).toBe(false)
})

test('help shows examples, and asking about or stopping an absent engine starts none', async ({ sennit }) => {
  expect(await sennit.cli('engine', 'stop', '--help')).toMatch(/Examples:\n {2}sennit engine stop -f\n$/)
  expect(await sennit.cli('--version')).toMatch(/^\d+\.\d+\.\d+\n$/)
  const status = await sennit.run(['engine', 'status', '--json'])
  expect([status.code, JSON.parse(status.stdout)]).toEqual([1, { running: false, pid: null, ptyHostPid: null }])
  expect(await sennit.run(['engine', 'stop'])).toMatchObject({ code: 0, stderr: 'The engine is not running.\n' })
  expect(existsSync(sennit.env.SENNIT_HOME)).toBe(false)
})

test('a command that is refused the socket says so and starts no second engine', async ({ sennit }) => {
  mkdirSync(sennit.paths.run, { recursive: true })
  const server = createServer()
  await new Promise((done) => server.listen(sennit.paths.engineSocket, done))
  chmodSync(sennit.paths.engineSocket, 0)
  // Root is refused nothing until it gives up its capabilities.
  const [program, ...args] = [...(process.getuid() === 0 ? ['setpriv', '--bounding-set=-all'] : []), 'sennit', 'list']
  const { status, stderr } = spawnSync(program, args, { env: sennit.env, encoding: 'utf8' })
  await new Promise((done) => server.close(done))
  expect([status, stderr]).toEqual([1, expect.stringMatching(/not allowed to open the engine's socket[^]*sandbox/)])
  expect(readdirSync(sennit.env.SENNIT_HOME)).toEqual(['run'])
})

test('a hook passes on its payload and the reply, and never fails the turn', async ({ sennit }) => {
  const server = createServer((request, response) => {
    response.statusCode = request.headers.authorization === 'Bearer good' ? 200 : 401
    void text(request).then((body) => response.end(`got ${body}`))
  })
  await new Promise((done) => server.listen(0, '127.0.0.1', done))
  const SENNIT_HOOK_URL = `http://127.0.0.1:${server.address().port}/hook`
  const hook = (SENNIT_TOKEN) => sennit.run(['hook'], { input: '{"a":"é"}', env: { SENNIT_HOOK_URL, SENNIT_TOKEN } })

  expect(await hook('good')).toEqual({ code: 0, stdout: 'got {"a":"é"}', stderr: '' })
  expect(await hook('stale')).toMatchObject({ code: 0, stdout: '' })
  await new Promise((done) => server.close(done))
  expect(await hook('good')).toMatchObject({ code: 0, stdout: '' })
  expect(existsSync(sennit.env.SENNIT_HOME)).toBe(false)
})
