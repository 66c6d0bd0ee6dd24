import { setTimeout as delay } from 'node:timers/promises'
import { startMachine } from '../machines/machine'
import { addPuppet, tokenOf } from '../puppet'
import { createLedger } from './ledger'
import { roundsOf } from './plan'
import { expectNone } from './settle'

const SEATS = 4
const WEIGHTS = { messageOut: 6, messageBack: 6, note: 6, store: 4, task: 2, start: 1 }

const FAULTS = {
  cut: ({ box }) => box.wire.cut(),
  delay: ({ box }) => box.wire.delay(400),
  freeze: ({ box }) => box.wire.freeze(),
  /** The hardest case: calls take effect, and their senders never hear of it. */
  async 'lose replies, then cut'({ box }, forMs) {
    box.wire.freeze('back')
    await delay(forMs)
    box.wire.cut()
  },
  async 'lose calls, then cut'({ box }, forMs) {
    box.wire.freeze('out')
    await delay(forMs)
    box.wire.cut()
  },
  'kill the hub': async ({ sennit }) => process.kill((await sennit.call('engine.status')).pid, 'SIGKILL'),
  'kill its engine': async ({ box }) => box.ssh(`kill -9 ${(await box.call('engine.status')).pid}`),
}

const asAgent = ({ box, tokens }, seat, name, input) => box.call(name, input, tokens[seat])

const ACTIONS = {
  messageOut: (run, seat) => [
    `the inbox of s${seat}`,
    (body) => run.sennit.call('message.send', { to: `s${seat}`, body, quiet: true }),
  ],
  messageBack: (run, seat) => ["the user's inbox", (body) => asAgent(run, seat, 'message.send', { to: 'user', body })],
  note: (run, seat) => [
    `the notes of s${seat}`,
    (text) => run.sennit.call('notes.write', { worktree: `s${seat}`, text, append: true }),
  ],
  store: (run, seat) => ['the journal', (line) => asAgent(run, seat, 'store.append', { key: 'journal', line })],
  task: (run, seat) => ['the tasks', (title) => asAgent(run, seat, 'kb.create', { type: 'task', title })],
  // A second sending would make a second session, under another name.
  start: ({ sennit, repo }) => ['the sessions', (prompt) => sennit.call('session.create', { repo, on: 'box', prompt })],
}

async function problemsIn({ sennit, box, repo, ledger, tokens }) {
  const words = (text) => text.split(/\s+/).filter(Boolean)
  const bodies = (messages) => messages.map(({ body }) => body)
  const [shown, own] = [await sennit.call('session.list'), await box.call('session.list', {})]
  const found = {
    "the user's inbox": bodies(await sennit.call('message.list', { inbox: true, limit: 2000 })),
    'the journal': words((await sennit.call('store.get', { repo, key: 'journal' })).value).slice(1),
    'the tasks': (await sennit.call('kb.list', { repo, type: 'task', limit: 2000 })).documents.map(
      ({ title }) => title,
    ),
    'the sessions': own.flatMap(({ prompt }) => prompt ?? []),
  }
  for (let seat = 0; seat < SEATS; seat++) {
    const session = `s${seat}`
    found[`the inbox of ${session}`] = bodies(
      await box.call('message.read', { all: true, ack: false, limit: 1000 }, tokens[seat]),
    )
    found[`the notes of ${session}`] = words((await sennit.call('notes.get', { worktree: session })).text)
  }
  const states = (sessions) =>
    sessions
      .map(({ id, status, staleSince }) => `${id} ${staleSince ?? status}`)
      .toSorted()
      .join()
  const mismatch =
    states(shown) === states(own) ? [] : [`The hub shows ${states(shown)}, and the machine has ${states(own)}.`]
  return [...mismatch, ...Object.entries(found).flatMap(([list, entries]) => ledger.problemsWith(list, entries))]
}

/** Strikes the link to another machine while both sides are at work, and checks that nothing is lost or done twice. */
export async function runLinkChaos(sennit, { seed, minutes = 0, onAudit = () => {} }) {
  const box = await startMachine(sennit, 'box')
  const run = { sennit, box, repo: sennit.repo('linked'), ledger: createLedger(), tokens: [], faults: [], counts: {} }
  try {
    addPuppet(sennit)
    const order = addPuppet(box)
    await box.add()
    await sennit.call('store.append', { repo: run.repo, key: 'journal', line: 'start' })
    await sennit.call('kb.init', { repo: run.repo })
    for (let seat = 0; seat < SEATS; seat++) {
      await sennit.call('session.create', { name: `s${seat}`, repo: run.repo, on: 'box' })
      run.tokens.push(await tokenOf(box, order, `s${seat}`))
    }
    const end = Date.now() + minutes * 60_000
    for (const { fault, actions, isLastOfDeal } of roundsOf(seed, {
      weights: WEIGHTS,
      faults: Object.keys(FAULTS),
      seats: SEATS,
    })) {
      run.faults.push(fault.kind)
      const acting = actions.map(async ({ kind, seat, atMs }) => {
        await delay(atMs)
        const outcome = await run.ledger.add(...ACTIONS[kind](run, seat))
        run.counts[outcome] = (run.counts[outcome] ?? 0) + 1
      })
      const settled = Promise.allSettled(acting)
      await delay(fault.atMs)
      await FAULTS[fault.kind](run, fault.forMs)
      await delay(fault.forMs)
      box.wire.delay(0)
      box.wire.mend()
      const failure = (await settled).find(({ reason }) => reason)
      if (failure) throw failure.reason
      await box.isShownAs('connected')
      if (!isLastOfDeal) continue
      await expectNone(() => problemsIn(run))
      onAudit(run)
      if (Date.now() >= end) return run
    }
  } catch (cause) {
    throw new Error(`Seed ${seed} failed in round ${run.faults.length} (${run.faults.at(-1)}).`, { cause })
  } finally {
    await box.dispose()
  }
}
