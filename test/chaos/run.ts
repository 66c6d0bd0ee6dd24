import { setTimeout as delay } from 'node:timers/promises'
import { startScreen } from '../../e2e/desktop/screen'
import { columnOf } from '../../src/shared/session'
import { until } from '../sandbox'
import { differences, LEAK_CHECKS } from './check-leaks'
import { RECORD_CHECKS } from './check-records'
import { FAULTS } from './faults'
import { roundsOf } from './plan'
import { processesOf, signal } from './processes'
import { expectNone } from './settle'
import { setStage } from './stage'
import { desktopWindow } from './window'
import { ACTIONS, create, restore, SEATS, WEIGHTS } from './workload'

/** Finds out where each session has ended up, which must be one of the places that the answers allow. */
async function locateSessions(run) {
  const [live, trash] = [await run.call('session.list'), await run.call('trash.list')]
  for (const session of run.ledger.sessions.values()) {
    const [record, entry] = [live, trash].map((list) => list.find(({ name }) => name === session.name))
    const place = [record && 'live', entry && 'trash'].filter(Boolean).join(' and ') || 'gone'
    if (!session.places.includes(place))
      throw new Error(`${session.name} should be ${session.places.join(' or ')}, and is ${place}.`)
    const { branch, worktreePath } = record ?? entry?.session ?? session
    Object.assign(session, { places: [place], branch, worktreePath })
  }
}

/** What a person would do after a fault: open the window, undo, start and resume until every seat has a live agent. */
async function mend(run) {
  await until(() => run.call('engine.status'))
  await locateSessions(run)
  const seats = Array.from({ length: SEATS }, async (_, seat) => {
    const place = run.seats[seat]?.places[0] ?? 'gone'
    if (place !== 'live') await (place === 'gone' ? create(run, seat) : restore(run, run.seats[seat]))
  })
  await Promise.all([...seats, run.window.open()])
  await expectNone(async () => {
    const stopped = await run.call('session.list', { status: 'stopped' })
    await Promise.all(stopped.map(({ id }) => run.call('session.resume', { session: id })))
    return stopped.map(({ name }) => `${name} does not resume.`)
  })
  await locateSessions(run)
}

async function audit(run) {
  run.calmSince = Date.now()
  const checks = [...Object.values(RECORD_CHECKS), ...Object.values(LEAK_CHECKS)]
  for (const check of checks) await expectNone(async () => check(run, await run.call('session.list')))
  await expectNone(async () => {
    const cards = (await run.call('session.list')).map((session) => `${session.name} in ${columnOf(session)}`)
    return differences('Cards', await run.window.cards(), cards)
  })
}

/** Each agent is told which column to go to, so the window is held to the truth and not to the engine's word. */
async function checkWindow(run) {
  const orders = run.seats.map(({ name }, seat) => ({ to: name, body: ['attention', 'running', 'done'][seat % 3] }))
  await Promise.all(orders.map((order) => run.call('message.send', order)))
  const cards = orders.map(({ to, body }) => `${to} in ${body}`)
  await expectNone(async () => differences('Cards', await run.window.cards(), cards))
}

async function play(run, { fault, actions }) {
  const acting = actions.map(({ kind, seat, atMs }) =>
    delay(atMs).then(() => ACTIONS[kind](run, run.seats[seat], seat)),
  )
  const striking = delay(fault.atMs).then(() => FAULTS[fault.kind](run, fault.forMs))
  const failure = (await Promise.allSettled([...acting, striking])).find(({ reason }) => reason)
  if (failure) throw failure.reason
}

/** Deals each of the `kinds` of fault and checks everything, again and again until `minutes` have passed, and at least once. */
export async function runChaos(sennit, { seed, minutes = 0, kinds = Object.keys(FAULTS), onAudit = () => {} }) {
  const screen = await startScreen(sennit)
  const window = desktopWindow(sennit)
  const faults = []
  try {
    const run = { ...(await setStage(sennit)), window }
    await mend(run)
    const end = Date.now() + minutes * 60_000
    for (const round of roundsOf(seed, { weights: WEIGHTS, faults: kinds, seats: SEATS })) {
      faults.push(round.fault.kind)
      await play(run, round)
      await mend(run)
      if (!round.isLastOfDeal) continue
      await audit(run)
      onAudit({ ...run, faults })
      if (Date.now() >= end) break
    }
    await checkWindow(run)
    await window.quit()
    await sennit.cli('engine', 'stop', '-f')
    await expectNone(() =>
      processesOf(sennit).flatMap(({ role }) => (role === 'screen' ? [] : `${role} outlived the engine.`)),
    )
    return { ...run, faults }
  } catch (cause) {
    throw new Error(`Seed ${seed} failed in round ${faults.length} (${faults.at(-1)}).`, { cause })
  } finally {
    await window.kill()
    await screen.dispose()
    signal(
      processesOf(sennit).map(({ pid }) => pid),
      'SIGKILL',
    )
  }
}
