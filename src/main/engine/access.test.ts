import { once } from 'node:events'
import { statSync } from 'node:fs'
import { request } from 'node:http'
import { dirname } from 'node:path'
import { expect } from 'vitest'
import { createWebSocketStream, WebSocket } from 'ws'
import { test } from '../../../test/fixtures'
import { addPuppet, tokenOf } from '../../../test/puppet'
import { greet } from '../../shared/connection'
import { engineClient } from '../../shared/engine-client'
import { byteStream } from '../platform/sockets'

async function statusOf(url, options = {}) {
  const [response] = await once(request(url, options).end(options.method && '{}'), 'response')
  return response.resume().statusCode
}

async function overWebSocket(origin, options, token) {
  const socket = new WebSocket(`${origin.replace('http', 'ws')}/engine`, options)
  await once(socket, 'open')
  const client = engineClient(byteStream(createWebSocketStream(socket)), token)
  return client.call('session.list', {}).finally(() => client.close())
}

test('the loopback API wants a token, its own Host and its own Origin', async ({ sennit }) => {
  const { origin, token, singleUseToken } = await sennit.call('browser.access')
  expect(await overWebSocket(origin, { origin }, token)).toEqual([])
  await expect(overWebSocket(origin, { origin })).rejects.toMatchObject({ code: 'forbidden' })
  await expect(overWebSocket(origin, { origin }, 'guess')).rejects.toMatchObject({ code: 'forbidden' })
  await expect(overWebSocket(origin, {}, token)).rejects.toThrow('403')
  await expect(overWebSocket(origin, { origin: 'http://example.test' }, token)).rejects.toThrow('403')

  expect(await overWebSocket(origin, { origin }, singleUseToken)).toEqual([])
  await expect(overWebSocket(origin, { origin }, singleUseToken)).rejects.toMatchObject({ code: 'forbidden' })

  expect(await statusOf(origin, { headers: { host: 'example.test' } })).toBe(403)
  expect(await statusOf(`${origin}/hook`, { method: 'POST' })).toBe(401)
  for (const folder of [sennit.paths.home, dirname(sennit.paths.engineSocket)])
    expect(statSync(folder).mode & 0o777).toBe(0o700)
})

test('an agent controls only itself and its descendants, and cannot get round its own prompts', async ({
  sennit,
  repo,
}) => {
  const order = addPuppet(sennit, '[agents.sh]')
  const lead = await sennit.call('session.create', { name: 'lead', repo, permissions: 'edits' })
  await sennit.call('session.create', { name: 'other', repo })
  const agent = await sennit.connect(await tokenOf(sennit, order, 'lead'))
  const refused = (name, input) => expect(agent.call(name, input)).rejects.toMatchObject({ code: 'forbidden' })

  expect(await agent.call('session.create', { name: 'child' })).toMatchObject({
    parent: lead.id,
    repo,
    permissions: 'edits',
  })
  await agent.call('session.type', { session: 'child', text: '!rm -rf x' })
  await sennit.shows('child', '[from lead] !rm -rf x')
  expect((await agent.call('session.stop', { session: 'child' })).status).toBe('stopped')
  expect((await agent.call('session.get', { session: 'other' })).name).toBe('other')

  await refused('session.stop', { session: 'other' })
  await refused('session.clear', { sessions: ['child', 'other'] })
  await refused('session.type', { session: 'lead', text: 'y', submit: false })
  await refused('session.create', { name: 'x', agent: 'shell' })
  await refused('session.create', { name: 'x', permissions: 'bypass' })
  await refused('session.create', { name: 'x', agent: 'sh' })
  await refused('tab.open', { session: 'lead' })
  await refused('browser.access', {})

  const viewer = await sennit.socket()
  greet(byteStream(viewer), { channel: 'terminal', terminal: lead.id, token: await tokenOf(sennit, order, 'lead') })
  expect(await viewer.toArray()).toEqual([])
})
