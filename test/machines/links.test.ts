import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { cliOf, installOtherBuild } from '../other-build'
import { has } from '../requirements'
import { until } from '../sandbox'
import { base, runIn, test, withPuppets } from './fixtures'

test('when a link drops both sides carry on, and on its return all has happened once', async ({
  sennit,
  repo,
  box,
}) => {
  const order = await withPuppets(sennit, [box])
  await sennit.call('session.create', { name: 'far', repo, on: 'box' })
  await sennit.call('session.create', { name: 'doomed', repo, on: 'box' })
  const far = (command) => runIn(box, order.box, 'far', command)

  // The command arrives and its reply is lost, so the hub has to send it again.
  box.wire.freeze('back')
  const forking = sennit.call('session.fork', { session: 'far' })
  await until(async () => (await box.call('session.list')).length === 3)
  // The link still looks open, and none of this may wait for it.
  await sennit.call('session.create', { name: 'near', repo })
  expect((await sennit.run(['trash', 'list'])).stderr).toContain('This leaves out box')
  expect((await sennit.call('search.all', { query: 'anything' })).problem).toContain('This leaves out box')
  expect(await sennit.call('message.send', { to: 'far', body: 'While frozen', quiet: true })).toMatchObject([
    { outlook: 'after-link' },
  ])
  await box.isShownAs('unreachable')
  box.wire.cut()
  box.wire.mend()
  expect(await forking).toMatchObject({ name: 'far-fork', machine: 'box' })
  await until(async () => (await far('sennit list')).output.includes('near'))

  box.wire.cut()
  await box.isShownAs('unreachable')
  expect(await sennit.cli('list')).toMatch(/far .* box, as of /)
  expect((await sennit.run(['type', 'far', 'Never sent'])).stderr).toContain('box cannot be reached')
  await sennit.call('message.send', { to: 'far', body: 'While cut', quiet: true })
  expect((await far('sennit kb list')).output).toContain('The hub cannot be reached')
  expect(await far('sennit msg send near "From afar" && sennit new child --background')).toMatchObject({ code: 0 })
  order.box('far', 'report working; report done')
  await box.cli('delete', 'doomed', '-f')
  await sennit.cli('engine', 'restart')
  expect((await sennit.call('session.list')).filter(({ staleSince }) => staleSince).length).toBe(3)

  const waiting = sennit.call('session.wait', { sessions: ['far'], status: 'done' })
  box.wire.mend()
  await waiting
  const sessions = await sennit.call('session.list')
  expect(sessions.map(({ name, staleSince }) => staleSince ?? name).toSorted()).toEqual([
    'child',
    'far',
    'far-fork',
    'near',
  ])
  const bodies = async (session) =>
    (await sennit.call('message.list', { session })).flatMap(({ to, body }) => (to === session ? body : []))
  await until(async () => (await bodies('far')).length >= 2 && (await bodies('near')).length >= 1)
  expect([await bodies('far'), await bodies('near')]).toEqual([['While frozen', 'While cut'], ['From afar']])
})

test('a start that is cut off leaves its task to one agent', async ({ sennit, repo, box }) => {
  await withPuppets(sennit, [box])
  const { slug: task } = await sennit.call('kb.create', { repo, type: 'task', title: 'Add tokens' })
  await sennit.call('session.create', { name: 'first', repo, on: 'box' })
  // The machine makes the session only once the hub can no longer hear of it.
  const [git, hold] = [await box.ssh('command -v git'), join(box.home, 'hold')]
  writeFileSync(hold, '')
  box.program(
    'git',
    `#!/bin/sh\ncase "$*" in *'worktree add'*) echo >${hold}; while [ -e ${hold} ]; do sleep 0.1; done;; esac\nexec ${git} "$@"\n`,
  )
  await box.ssh('"$SENNIT_HOME/bin/sennit" engine restart')
  await until(() => sennit.call('agent.list', { on: 'box' }).catch(() => null))
  const cutOff = sennit.run(['new', 'tokens', '--repo', repo, '--task', task, '--on', 'box', '--background'])
  await until(() => readFileSync(hold, 'utf8'))
  box.wire.cut()
  process.kill((await sennit.call('engine.status')).pid, 'SIGKILL')
  rmSync(hold)
  await cutOff
  await box.reaches('tokens', ({ pid }) => pid)

  await sennit.cli('engine', 'start')
  await until(async () => !(await sennit.call('kb.show', { repo, slug: task })).assignee)
  const again = await sennit.call('session.create', { name: 'tokens', repo, task })
  box.wire.mend()
  await until(async () => (await sennit.call('message.read')).some(({ body }) => body.includes('is in the trash')))
  expect(await sennit.call('session.get', { session: 'tokens' })).toMatchObject({ id: again.id, task })
  expect(await sennit.call('kb.show', { repo, slug: task })).toMatchObject({ assignee: 'tokens', status: 'active' })
})

base.runIf(has('machines') && has('fish'))(
  'a machine needs only Node and git, whatever its login does, and an upgrade keeps its agents',
  async ({ sennit, repo, machine }) => {
    const box = await machine('box', { shell: '/usr/bin/fish' })
    for (const program of ['npm', 'make', 'cc', 'g++', 'tar'])
      box.program(program, `#!/bin/sh\necho ${program} >> ~/used; exit 1\n`)
    const fishConfig = join(box.home, '.config/fish/config.fish')
    const add = (...words) => sennit.run(['machine', 'add', ...words, '--', '-F', box.sshConfig])
    await box.ssh('mkdir -p ~/.config/fish')

    writeFileSync(fishConfig, `set PATH ${box.env.PATH.split(':')[1]}\n`)
    expect((await add('box')).stderr).toContain('no Node 22 or later')
    const knownHosts = join(sennit.root, 'known-hosts')
    const key = readFileSync(knownHosts)
    writeFileSync(knownHosts, '')
    expect((await add('box')).stderr).toContain('Sennit never accepts one for you')
    expect(readFileSync(knownHosts, 'utf8')).toBe('')
    expect(await sennit.call('machine.list')).toEqual([])

    writeFileSync(knownHosts, key)
    writeFileSync(
      fishConfig,
      `printf 'Welcome! No newline'\nstatus is-interactive; and echo; and set PATH ${box.env.PATH.replaceAll(':', ' ')}\n`,
    )
    box.program('claude', '#!/bin/sh\nexit 1\n')
    box.program('codex', '#!/bin/sh\n')
    const { stderr } = await add('box')
    expect(stderr).toContain('Agents found: Claude Code, Codex.\nNot signed in: Claude Code.')
    expect((await add('twin', 'box')).stderr).toContain('added already, as box')

    const { pid } = await sennit.call('session.create', { name: 'sh', repo, on: 'box', agent: 'shell' })
    const engine = await box.call('engine.status')
    const newer = cliOf(sennit, installOtherBuild(sennit, 'newer', { builtAt: Date.now() + 1000 }))
    await newer('machine', 'upgrade')
    expect(await box.call('engine.status')).toMatchObject({
      pid: expect.toSatisfy((now) => now !== engine.pid),
      ptyHostPid: engine.ptyHostPid,
    })
    await sennit.call('session.type', { session: 'sh', text: 'echo still (math 40 + 2)' })
    await sennit.shows('sh', 'still 42')
    expect((await sennit.call('session.get', { session: 'sh' })).pid).toBe(pid)
    expect(readdirSync(box.home)).not.toContain('used')
  },
)
