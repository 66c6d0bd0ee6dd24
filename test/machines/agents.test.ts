import { expect } from 'vitest'
import { until } from '../sandbox'
import { runIn, test, withPuppets } from './fixtures'

const inboxOf = async (machine, session) =>
  (await machine.call('message.list', { session }))
    .filter(({ to }) => to === session)
    .map(({ from, body }) => `${from}: ${body}`)

test('agents start, message and wait for sessions on other machines, and gain no rights by that', async ({
  sennit,
  repo,
  machine,
}) => {
  const [one, two] = await Promise.all([machine('one'), machine('two')])
  const order = await withPuppets(sennit, [one, two])
  await sennit.call('session.create', { name: 'lead', repo, permissions: 'bypass' })
  await sennit.call('session.create', { name: 'bystander', repo })
  const lead = (command) => runIn(sennit, order.local, 'lead', command)
  const worker = (command) => runIn(one, order.one, 'worker', command)

  await lead('git commit -q --allow-empty -m "Lay the ground"; sennit new worker --on one --background')
  const { id, parent, permissions } = await sennit.call('session.get', { session: 'worker' })
  expect([(await sennit.call('session.get', { session: parent })).name, permissions]).toEqual(['lead', 'bypass'])
  expect((await worker('git log -1 --format=%s')).output).toBe('Lay the ground\n')

  // It may do anything where it is, and that must not carry over.
  for (const [name, on] of [
    ['near', 'local'],
    ['far', 'two'],
    ['back', 'hub'],
  ])
    expect(await worker(`sennit new ${name} --on ${on} --background`)).toMatchObject({ code: 0 })
  const children = (await sennit.call('session.list')).filter((each) => each.parent === id)
  expect(children.map((each) => [each.name, each.machine, each.permissions])).toEqual([
    ['near', 'one', 'bypass'],
    ['far', 'two', 'ask'],
    ['back', null, 'ask'],
  ])
  for (const [command, refusal] of [
    ['new wide --on hub --permissions bypass', 'wider than your own'],
    ['new sh --on two --agent shell', 'cannot start a shell'],
    ['stop bystander', 'You did not start bystander'],
    ['land bystander', 'Only a person'],
    ['machine add third', 'Only a person'],
  ])
    expect((await worker(`sennit ${command}`)).output, command).toContain(refusal)
  // A person on that machine is nobody here.
  expect(await one.ssh('"$SENNIT_HOME/bin/sennit" stop bystander 2>&1; true')).toContain("with an agent's rights")

  await worker(
    'sennit msg send --quiet far "Take the tests"; sennit msg send user "All set"; sennit msg send --parent "Started"',
  )
  expect(await inboxOf(two, 'far')).toEqual(['worker: Take the tests'])
  expect(await inboxOf(sennit, 'lead')).toEqual(['worker: Started'])
  expect(await sennit.call('message.read')).toMatchObject([{ from: 'worker', body: 'All set' }])
  await runIn(two, order.two, 'far', 'sennit msg subscribe findings')
  await worker(
    'sennit msg pub --quiet --topic findings "A flaky test"; sennit store put plan.md "The plan"; sennit notes set "Mine" --session lead',
  )
  await until(async () => (await inboxOf(two, 'far')).includes('worker: A flaky test'))
  expect((await sennit.call('store.get', { repo, key: 'plan.md' })).value).toBe('The plan')
  expect(await sennit.call('notes.get', { worktree: 'lead' })).toMatchObject({
    text: expect.stringContaining('Mine'),
    editedBy: 'worker',
  })

  for (const [name, on] of [
    ['near', 'one'],
    ['far', 'two'],
    ['back', 'local'],
  ])
    order[on](name, `report working; report done "" "${name} is done"`)
  // Each has reported by message as well, which the wait then takes back.
  await until(async () => (await inboxOf(one, 'worker')).length === 3)
  const waiting = worker('sennit wait near far back --status done --json')
  expect(
    JSON.parse((await waiting).output)
      .map(({ lastReply }) => lastReply)
      .toSorted(),
  ).toEqual(['back is done', 'far is done', 'near is done'])
  expect(await worker('sennit stop far')).toMatchObject({ code: 0 })
  await sennit.reaches('far', { status: 'stopped' })
  order.one('worker', 'report working; report done "" "All three are done"')
  await until(async () => (await inboxOf(sennit, 'lead')).some((text) => text.includes('All three are done')))
})
