import { join } from 'node:path'
import { expect } from 'vitest'
import { lostVariables } from '../src/main/platform/session-file'
import { contract } from '../src/shared/contract'
import { test } from './fixtures'
import { addPuppet } from './puppet'
import { has } from './requirements'

// "parent" started the session "target". "stranger" did not, and "mirror" is a mirror of "stranger".
const PEOPLE = ['user', 'shell']
const LEADERS = [...PEOPLE, 'orchestrator']
const CONTROLLERS = [...LEADERS, 'parent']
const WRITERS = [...CONTROLLERS, 'stranger']
const EVERYONE = [...WRITERS, 'mirror']

const session = { session: 'target' }
const sessions = { sessions: ['target'] }
const worktree = { worktree: 'target' }
const repo = { repo: 'api' }
const key = { ...repo, key: 'a.md' }
const slug = { ...repo, slug: 'tasks/none' }
const scenario = { scenario: 'none' }
const trigger = { trigger: 'none' }
const definition = { name: 'a', schedule: { every: '1h' }, action: { type: 'message', body: 'Hello' } }

/**
 * Each operation, who may call it, and an input that is valid. Most inputs name something that does not exist, so that
 * a call which is let through fails in its handler and changes nothing.
 */
const TABLE = ({ otherRepo }) => [
  ['state.get', EVERYONE],
  ['events.follow', EVERYONE, { since: 1e9 }],
  ['settings.set', PEOPLE],
  ['browser.access', PEOPLE],
  ['engine.status', EVERYONE],
  ['engine.stop', PEOPLE, { keepAgents: true, callerVersion: '0.0.1' }],
  ['terminal.awaitPrompt', PEOPLE, { terminal: 'none' }],
  ['system.doctor', PEOPLE],
  ['system.startAtLogin', PEOPLE],
  ['system.commandLink', PEOPLE],
  ['agent.list', EVERYONE],
  ['usage.tokens', EVERYONE],
  ['usage.memory', EVERYONE],
  ['search.all', EVERYONE, { query: 'word' }],
  ['conversation.read', EVERYONE, session],
  ['conversation.watch', PEOPLE, { session: 'none' }],
  ['conversation.outside', PEOPLE, repo],
  ['session.switch', PEOPLE, { ...session, agent: 'none' }],
  ['pause.end', CONTROLLERS, sessions],

  ['project.add', EVERYONE, { path: 'api' }],
  ['project.list', EVERYONE],
  ['project.move', PEOPLE, { ...repo, path: 'relative' }],
  ['project.remove', PEOPLE, repo],
  ['project.branches', EVERYONE, repo],
  ['project.branches', PEOPLE, { repo: otherRepo }],
  ['project.commands', EVERYONE, repo],
  ['project.trust', PEOPLE, { ...repo, hash: 'none' }],
  ['project.settings', PEOPLE, repo],
  ['project.configure', PEOPLE, { repo: 'none', set: {} }],
  ['project.files', PEOPLE, { ...repo, query: 'a' }],
  ['project.packages', PEOPLE, repo],
  ['folder.list', PEOPLE, { path: '/' }],

  ['worktree.list', EVERYONE],
  ['worktree.create', WRITERS, { ...repo, branch: 'new', base: 'none' }],
  ['worktree.repair', PEOPLE, worktree],
  ['worktree.openInEditor', PEOPLE, { worktree: 'none' }],
  ['worktree.status', EVERYONE, worktree],
  ['worktree.watch', PEOPLE, { worktree: 'none' }],
  ['worktree.remove', PEOPLE, worktree],
  ['setup.retry', PEOPLE, worktree],

  ['session.create', EVERYONE, { ...repo, name: 'target' }],
  ['session.create', PEOPLE, { ...repo, name: 'target', agent: 'shell' }],
  ['session.create', PEOPLE, { ...repo, name: 'target', permissions: 'bypass' }],
  ['session.create', PEOPLE, { ...repo, name: 'target', args: ['--yolo'] }],
  ['session.create', PEOPLE, { ...repo, name: 'target', continue: 'none' }],
  ['session.create', PEOPLE, { repo: otherRepo, name: 'target' }],
  // A mirror's child is always a mirror of it, wherever it was asked to be.
  ['session.create', [...PEOPLE, 'parent', 'mirror'], { ...worktree, name: 'target' }],
  ['session.create', [...PEOPLE, 'mirror'], { ...repo, inPlace: true, name: 'target' }],
  ['session.fork', WRITERS, { ...session, name: 'target' }],
  ['session.list', EVERYONE],
  ['session.get', EVERYONE, session],
  ['session.logs', EVERYONE, session],
  ['session.logs', PEOPLE, { session: 'shell' }],
  ['session.type', CONTROLLERS, { ...session, text: 'Hello' }],
  ['session.type', PEOPLE, { ...session, text: 'y', submit: false }],
  ['session.type', PEOPLE, { session: 'shell', text: 'true' }],
  ['session.type', PEOPLE, { session: 'wide', text: 'Hello' }],
  ['session.update', CONTROLLERS, session],
  ['session.updateAll', PEOPLE],
  ['session.describe', CONTROLLERS, { ...session, title: 'Add a test' }],
  ['session.setSummary', CONTROLLERS, { ...session, text: 'Busy' }],
  ['session.setSummary', EVERYONE, { text: 'Busy' }],
  ['session.attach', PEOPLE, { ...session, files: [] }],
  ['session.markRead', PEOPLE, session],
  ['session.epics', EVERYONE],
  ['session.wait', EVERYONE, { sessions: ['wide'] }],
  ['session.resume', CONTROLLERS, session],
  ['session.startWarnings', CONTROLLERS, session],
  ['session.resumeInterrupted', PEOPLE],
  ['session.rename', CONTROLLERS, { ...session, name: 'target' }],
  ['session.rename', PEOPLE, { ...session, name: 'Orchestrator' }],
  ['session.clear', CONTROLLERS, sessions],
  ['session.clear', LEADERS, { sessions: ['target', 'wide'] }],
  ['session.select', EVERYONE, sessions],
  ['session.delete', CONTROLLERS, { ...sessions, landed: true }],
  ['session.answer', PEOPLE, { ...session, request: 'none', decision: 'allow' }],
  // None of these callers is Codex.
  ['session.commitOwn', [], { message: 'Work' }],
  ['review.queue', EVERYONE],
  ['review.words', PEOPLE, session],
  ['check.run', PEOPLE, session],
  ['check.cancel', PEOPLE, session],
  ['check.output', PEOPLE, session],
  ['rivals.start', PEOPLE, { ...repo, prompt: 'Go', agents: ['none'] }],
  ['rivals.compare', PEOPLE, { rivals: 'none' }],
  ['rivals.judge', PEOPLE, { rivals: 'none' }],
  ['changes.image', PEOPLE, { ...session, worktreeId: 'none', path: 'a.png', oldPath: null }],
  ['changes.presentText', PEOPLE, { ...session, worktreeId: 'none', path: 'a' }],
  ['changes.uncommitted', EVERYONE, session],
  ['changes.discard', PEOPLE, { ...session, paths: ['none'] }],
  ['request.noteShown', PEOPLE, { requests: [] }],
  ['rule.list', PEOPLE],
  ['rule.remove', PEOPLE, { id: 'none' }],
  ['tab.open', PEOPLE, { ...session, kind: 'run' }],
  ['tab.close', PEOPLE, { ...session, terminal: 'none' }],
  ['orchestrator.open', PEOPLE],
  ['link.add', CONTROLLERS, { ...session, ...worktree }],
  ['link.add', PEOPLE, { ...session, ...worktree, write: true }],
  ['link.remove', CONTROLLERS, { ...session, ...worktree }],
  ['trash.restore', PEOPLE, { entry: 'none' }],
  ['trash.list', EVERYONE],
  ['trash.size', EVERYONE],
  ['trash.empty', PEOPLE],

  ['message.send', EVERYONE, { to: 'user', body: 'Hello' }],
  ['message.read', EVERYONE],
  ['message.ack', EVERYONE, { ids: [1e9] }],
  ['message.subscribe', EVERYONE, { topic: 'news' }],
  ['message.list', PEOPLE],
  ['message.unread', EVERYONE],
  ['topic.list', EVERYONE],
  ['topic.clear', PEOPLE, { topic: 'news' }],

  ['notes.get', EVERYONE, worktree],
  ['notes.write', EVERYONE, { ...worktree, text: 'Hello', append: true }],
  ['notes.write', PEOPLE, { ...worktree, text: 'Hello', force: true }],
  ['notes.log', EVERYONE, worktree],
  ['store.get', EVERYONE, key],
  ['store.put', EVERYONE, { ...key, value: 'Hello' }],
  ['store.append', EVERYONE, { ...key, line: 'Hello' }],
  ['store.remove', EVERYONE, key],
  ['store.list', EVERYONE, repo],
  ['store.log', EVERYONE, key],
  ['code.query', EVERYONE, { worktree: 'none', find: 'symbols' }],

  ['kb.status', EVERYONE, repo],
  ['kb.problems', EVERYONE, repo],
  ['kb.create', EVERYONE, { ...repo, type: 'task', title: 'Hello' }],
  ['kb.show', EVERYONE, slug],
  ['kb.list', EVERYONE, repo],
  ['kb.search', EVERYONE, { ...repo, query: 'hello' }],
  ['kb.update', EVERYONE, slug],
  ['kb.move', EVERYONE, { ...slug, to: 'tasks/other' }],
  ['kb.remove', EVERYONE, slug],
  ['kb.deleted', EVERYONE, repo],
  ['kb.restore', EVERYONE, slug],
  ['kb.revert', EVERYONE, { ...slug, version: 'none' }],
  ['kb.log', EVERYONE, slug],
  ['kb.graph', EVERYONE, repo],
  ['kb.board', EVERYONE, repo],
  ['kb.ready', EVERYONE, repo],
  ['kb.assign', EVERYONE, slug],
  ['kb.context', EVERYONE, repo],
  ['kb.import', PEOPLE, { ...repo, folder: '/none' }],
  ['kb.importIssues', PEOPLE, repo],
  ['kb.push', PEOPLE, repo],
  ['dispatch.start', PEOPLE, repo],
  ['dispatch.stop', PEOPLE, repo],
  ['dispatch.list', EVERYONE],
  ['kb.init', WRITERS, repo],
  ['kb.pull', PEOPLE, repo],

  ['trigger.list', EVERYONE],
  ['trigger.runs', EVERYONE, trigger],
  ['trigger.run', PEOPLE, trigger],
  ['trigger.pause', PEOPLE, { ...trigger, paused: true }],
  ['trigger.save', PEOPLE, { definition, replace: 'none' }],
  ['trigger.remove', PEOPLE, trigger],
  ['scenario.start', LEADERS, { source: 'none' }],
  ['scenario.ready', EVERYONE],
  ['scenario.list', EVERYONE],
  ['scenario.get', EVERYONE, scenario],
  ['scenario.stop', LEADERS, scenario],
  ['scenario.resume', LEADERS, scenario],
  ['scenario.delete', LEADERS, scenario],

  ['changes.get', EVERYONE, session],
  ['changes.file', PEOPLE, { ...session, worktreeId: 'none', path: 'a', oldPath: null }],
  ['changes.patch', EVERYONE, { ...session, worktreeId: 'none', binary: false }],
  ['changes.commit', PEOPLE, { ...session, message: 'Work' }],
  ['checkpoint.list', EVERYONE, session],
  ['checkpoint.restore', PEOPLE, { ...session, checkpoint: 99 }],
  ['conflict.list', EVERYONE],
  ['conflict.tell', PEOPLE, session],
  ['session.land', PEOPLE, { sessions: ['mirror'] }],
  ['landing.cancel', PEOPLE, session],
  ['landing.output', PEOPLE, session],
  ['landing.checks', PEOPLE, session],
  ['landing.finish', PEOPLE, repo],
  ['commit.message', PEOPLE, session],
  ['github.open', PEOPLE, repo],
  ['pr.list', PEOPLE],
  ['pr.get', PEOPLE, session],
  ['pr.propose', PEOPLE, session],
  ['pr.publish', PEOPLE, session],
  ['pr.follow', PEOPLE, session],
  ['pr.planMerge', PEOPLE, session],
  ['pr.merge', PEOPLE, session],
  ['pr.feedback', PEOPLE, { ...session, ids: ['none'] }],
  ['pr.status', EVERYONE, session],
  ['pr.checks', EVERYONE, session],

  ['machine.add', PEOPLE, { name: 'none', args: ['-F', '/none'] }],
  ['machine.list', EVERYONE],
  ['machine.upgrade', PEOPLE, { machine: 'none' }],
  ['machine.remove', PEOPLE, { machine: 'none' }],
  ['session.move', PEOPLE, { ...session, to: 'none' }],
  // Only a linked engine may call these.
  ...['peer.pulse', 'peer.follow', 'peer.briefing', 'guest.release', 'guest.report'].map((name) => [name, []]),
  ['peer.call', [], { name: 'state.get', input: {} }],
  [
    'peer.deliver',
    [],
    { key: 'a', to: null, topic: 'news', message: { from: 'a', fromId: null, body: 'a', replyTo: null, quiet: true } },
  ],
  ['guest.claim', [], { hub: 'a', name: 'a', version: '1', number: 0, takesOver: true }],
  ['guest.agent', [], { name: 'a' }],
  ['guest.write', [], { transfer: 'a', offset: 0, data: '' }],
  ['guest.read', [], { transfer: 'a' }],
  ['guest.tips', [], { project: 'a' }],
  ['guest.update', [], { project: 'a', update: {} }],
  ['guest.start', [], { guest: {} }],
  ['guest.snapshot', [], { ...worktree, haves: [], isFresh: true }],
  ['guest.commit', [], { ...worktree, message: 'a' }],
  ['guest.takeIn', [], { ...session, name: 'a', commit: 'a' }],
  ['guest.moveTo', [], { ...session, head: 'a', move: {} }],
  ['guest.pack', [], session],
  ['guest.stay', [], { session: 'a', resume: false }],
  ['guest.succeed', [], { original: 'a', copy: 'b' }],

  // These do change something, so they come last.
  ['project.add', PEOPLE, { path: otherRepo }],
  ['session.stop', CONTROLLERS, session],
  ['demo.start', PEOPLE],
  ['demo.remove', PEOPLE],
  ['engine.replaceHost', PEOPLE],
]

test('the table has a valid input for every operation, and no tool is for people alone', () => {
  const rows = TABLE({ otherRepo: '/other' })
  expect(new Set(rows.map(([name]) => name))).toEqual(new Set(Object.keys(contract)))
  for (const [name, , input = {}] of rows) expect(contract[name].input.safeParse(input).error, name).toBeUndefined()
  const forPeople = Object.keys(contract).filter((name) => rows.every((row) => row[0] !== name || row[1] === PEOPLE))
  expect(forPeople.filter((name) => contract[name].tool)).toEqual([])
})

test.runIf(has('bubblewrap'))(
  'each operation lets in exactly the callers that it should',
  async ({ sennit, repo: api }) => {
    addPuppet(sennit, '[orchestrator]\nenabled = true')
    const start = (name, options, token) => sennit.call('session.create', { name, ...options }, token)
    await Promise.all([
      start('parent', { repo: api }),
      start('stranger', { repo: api }).then(() => start('mirror', { mirror: 'stranger' })),
      start('wide', { repo: api, permissions: 'bypass' }).then(() => sennit.call('session.stop', { session: 'wide' })),
      start('shell', { repo: api, agent: 'shell' }),
      sennit.call('orchestrator.open'),
    ])
    const tokens = { user: undefined, unknown: 'guess' }
    for (const { id, name } of await sennit.call('session.list')) {
      const folder = join(sennit.paths.home, 'sessions', id)
      if (EVERYONE.includes(name)) tokens[name] = lostVariables({ SENNIT_SESSION_FOLDER: folder }).SENNIT_TOKEN
    }
    await sennit.call('session.type', { session: 'shell', text: 'echo "token=$SENNIT_TOKEN."' })
    tokens.shell = /token=([\w-]+)\./.exec(await sennit.shows('shell', /token=[\w-]+\./))[1]
    await start('target', {}, tokens.parent)

    // Agents go first, since what a person does can open something to them.
    const callers = await Promise.all(
      [...EVERYONE, 'unknown']
        .toReversed()
        .map(async (caller) => ({ caller, client: await sennit.connect(tokens[caller]) })),
    )
    for (const [name, allowed, input = {}] of TABLE({ otherRepo: sennit.repo('other') })) {
      const admitted = []
      for (const { caller, client } of callers) {
        const failure = await client.call(name, input).then(
          () => null,
          (error) => error,
        )
        if (failure?.code !== 'forbidden') admitted.push(caller)
        expect.soft(failure?.code, JSON.stringify([name, caller, failure?.message])).not.toBe('internal')
      }
      expect.soft(new Set(admitted), JSON.stringify([name, input])).toEqual(new Set(allowed))
    }
  },
)
