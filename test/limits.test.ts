import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { text as textOf } from 'node:stream/consumers'
import { expect } from 'vitest'
import { WebSocket } from 'ws'
import { z } from 'zod'
import { scenarioSchema } from '../src/main/scenarios/definition'
import { configSchema, projectFileSchema } from '../src/shared/config-schema'
import { contract } from '../src/shared/contract'
import { plainWords } from '../src/shared/plain-words'
import { MAX_REQUEST_BYTES } from '../src/shared/rpc'
import { test } from './fixtures'
import { until, writeFiles } from './sandbox'

const HUGE_TEXT = 'x'.repeat(MAX_REQUEST_BYTES)
const NAMES_A_LIMIT = /(limit of|at most|at least|more than|1 to|up to) \d/

/** The smallest thing that a schema takes, near enough: an item that is refused would hide the limit of its list. */
function sampleOf(schema) {
  const samples = ['x', '/x', 1, {}, { path: '/x' }, { name: 'x' }, { name: 'x', action: { type: 'command' } }]
  return samples.find((sample) => schema.safeParse(sample).success)
}

/** Each place in a schema that takes an outsize value, or refuses it without saying what the limit is. */
function unbounded(schema, path) {
  const { type, innerType, shape, options, element, keyType, valueType } = schema.def
  const refusing = (...values) =>
    values.every((value) => NAMES_A_LIMIT.test(schema.safeParse(value, { error: plainWords }).error?.issues[0].message))
      ? []
      : [path]
  if (innerType) return unbounded(innerType, path)
  if (['boolean', 'enum', 'literal', 'null'].includes(type)) return []
  if (type === 'object') return Object.entries(shape).flatMap(([key, field]) => unbounded(field, `${path}.${key}`))
  if (type === 'union') return options.flatMap((option) => unbounded(option, path))
  if (type === 'string') return refusing(HUGE_TEXT)
  if (type === 'custom') return refusing({ text: HUGE_TEXT })
  if (type === 'number') return refusing(Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER)
  if (type === 'array') {
    const most = z.toJSONSchema(schema, { io: 'input' }).maxItems
    return [...(most ? refusing(Array(most + 1).fill(sampleOf(element))) : [path]), ...unbounded(element, `${path}[]`)]
  }
  if (type !== 'record') return [`${path} is of the unknown kind ${type}`]
  const sample = sampleOf(valueType)
  const entries = Object.fromEntries(Array.from({ length: 10_000 }, (_, key) => [`k${key}`, sample]))
  return [...refusing(entries), ...unbounded(keyType, `${path} key`), ...unbounded(valueType, `${path}.*`)]
}

test('every text, number, list and table of an operation or a file has a limit, which its refusal names', () => {
  const loose = z.object({
    a: z.string(),
    b: z.int(),
    c: z.array(z.boolean()),
    d: z.record(z.string(), z.int().max(1)),
  })
  expect(unbounded(loose, '')).toEqual(['.a', '.b', '.c', '.d', '.d key', '.d.*'])

  const inputs = Object.entries(contract).map(([name, { input }]) => [name, input])
  const files = Object.entries({ config: configSchema, project: projectFileSchema, scenario: scenarioSchema })
  expect([...inputs, ...files].flatMap(([name, schema]) => unbounded(schema, name))).toEqual([])
})

test('each transport refuses a request over the limit at once, and the engine serves on', async ({ sennit }) => {
  const client = await sennit.connect()
  const refusal = (name, input) => client.call(name, input).catch(({ message }) => message)
  expect(await refusal('message.send', { to: 'user', body: HUGE_TEXT })).toBe('The input is over the limit of 16 MB.')
  expect(await refusal('message.send', { to: 'user', body: 'é'.repeat(500_001) })).toBe(
    'Invalid body: It is longer than the limit of 1,000,000 bytes.',
  )
  expect(await refusal('kb.update', { slug: 'a', fields: { tags: Array(1001).fill('a') } })).toBe(
    'Invalid fields.tags: It has more than the limit of 1,000 items.',
  )
  expect(await refusal('session.list', { ['k'.repeat(1000)]: 1 })).toMatch(/^There is no field called "k{59}…"\.$/)

  async function replyTo(sent) {
    const socket = await sennit.socket()
    socket.write(sent)
    return textOf(socket)
  }
  expect(await replyTo(`{"channel":"rpc"}\nContent-Length: ${MAX_REQUEST_BYTES + 1}\r\n\r\n`)).toContain(
    'limit of 16 MB',
  )
  expect(await replyTo(`{"channel":"rpc","cwd":"${'x'.repeat(20_000)}"}\n`)).toBe('')

  const { origin, token } = await client.call('browser.access', {})
  const headers = { authorization: `Bearer ${token}`, 'content-length': MAX_REQUEST_BYTES + 1 }
  const post = request(`${origin}/mcp`, { method: 'POST', headers })
  post.flushHeaders()
  const [response] = await once(post, 'response')
  expect([response.statusCode, await textOf(response)]).toEqual([413, expect.stringContaining('limit of 16 MB')])
  post.destroy()

  const webSocket = new WebSocket(`${origin.replace('http', 'ws')}/engine`, { origin })
  await once(webSocket, 'open')
  const closed = new Promise((resolve) => webSocket.on('close', resolve).on('error', () => webSocket.terminate()))
  webSocket.send(Buffer.alloc(MAX_REQUEST_BYTES + 1))
  await closed
  expect(await client.call('session.list', {})).toEqual([])
})

test('a file of settings reads the same from Windows, and one that cannot be read is refused by name', async ({
  sennit,
  repo,
}) => {
  const { config } = sennit.paths
  const state = async () => (await sennit.call('state.get')).config
  const font = '[ui]\r\nfont_family = "Café"\r\n'
  sennit.config(Buffer.from(`\uFEFF${font}`, 'utf16le'))
  expect(await state()).toMatchObject({ problem: null, settings: { fontFamily: 'Café' } })
  sennit.config(Buffer.from(font, 'latin1'))
  await expect(sennit.call('settings.set', { fontSize: 15 })).rejects.toThrow('config.toml is not UTF-8 text')
  truncateSync(config, 3e9)
  expect((await state()).problem).toContain('config.toml is over the limit of 1,000,000 bytes')
  rmSync(config)
  execFileSync('mkfifo', [config])
  expect((await state()).problem).toContain('config.toml is not a file')

  writeFileSync(join(repo, 'sennit.toml'), '#'.repeat(64_001))
  expect((await sennit.call('project.commands', { repo })).file.problem).toContain('limit of 64,000 bytes')
})

test('the knowledge base names each file that it does not read, and takes in a whole document', async ({
  sennit,
  repo,
}) => {
  const { path } = await sennit.call('kb.init', { repo })
  const problems = async () => (await sennit.call('kb.status', { repo })).problems.map(({ file }) => file).toSorted()
  const odd = {
    'notes/A.MD': '',
    'b.markdown': '',
    'c\x1b.md': '',
    'cycle.md': '---\na: &a [*a]\n---\n',
    'huge.md': '',
  }
  writeFiles(path, { ...odd, 'image.png': '' })
  truncateSync(join(path, 'huge.md'), 1_000_001)
  symlinkSync('loop', join(path, 'loop'))
  await until(async () => (expect(await problems()).toEqual([...Object.keys(odd), 'loop'].toSorted()), true))
  for (const file of [...Object.keys(odd), 'loop']) rmSync(join(path, file))
  await until(async () => (await problems()).length === 0)

  const input = '---\r\n# Mine\r\nTitle: Old\r\nPriority: High\r\ntags: [a]\r\nowner: bo\r\n---\r\nBody\r\n'
  const create = ['kb', 'create', 'task', '--repo', repo, '--title', 'New', '--tags', 'b', '--file', '-', '--json']
  expect(JSON.parse((await sennit.run(create, { input })).stdout)).toMatchObject({
    body: 'Body\n',
    fields: { title: 'New', priority: 'high', status: 'backlog', tags: ['b'], owner: 'bo' },
  })
  const spaced = '---\n\n"Due date": soon\npriority: low\n---\n'
  expect(await sennit.call('kb.create', { repo, type: 'task', title: 'Spaced', body: spaced })).toMatchObject({
    body: '',
    priority: 'low',
  })
  const pasted = await sennit.run(create, { input: '---\npriority:\u00a0high\ntags: [a]\n---\n' })
  expect(pasted.stderr).toContain('no-break space')
  const ruled = '---\nJust words\n---\n'
  expect(await sennit.call('kb.create', { repo, type: 'note', title: 'Ruled', body: ruled })).toMatchObject({
    body: ruled,
  })
})

test('two sessions cannot differ only in the case or the spelling of an accent', async ({ sennit }) => {
  const create = (name) => sennit.call('session.create', { name, noRepo: true, agent: 'shell' })
  const { id } = await create('école')
  for (const name of ['École', 'e\u0301cole']) {
    await expect(create(name)).rejects.toMatchObject({ code: 'conflict' })
    expect((await sennit.call('session.get', { session: name })).id).toBe(id)
  }
})
