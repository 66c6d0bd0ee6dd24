import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { startMachine } from '../../test/machines/machine'
import { createSandbox, until } from '../../test/sandbox'
import { delayToCard } from '../cards'
import type { Figure } from '../figure'
import { defineAgents } from '../sessions'
import { inTurn, timed } from '../timing'
import { inWindow } from '../window'

const [MACHINES, EACH, ROUND_TRIP_MS] = [5, 100, 50]
const PUPPET = 'mkfifo "$HOME/$SENNIT_SESSION_NAME"; exec cat <> "$HOME/$SENNIT_SESSION_NAME"'

async function fill(sennit, places: (string | undefined)[]) {
  const [engine, limit, repo] = [await sennit.connect(), pLimit(4), sennit.repo()]
  const create = (index: number) =>
    engine.call('session.create', { name: `s-${index}`, agent: 'puppet', repo, on: places[index % places.length] })
  await Promise.all(Array.from({ length: MACHINES * EACH }, (_, index) => limit(create, index)))
  return repo
}

const loadBoard = (page) => timed(async () => (await page.reload(), page.locator('article').first().waitFor()))

/** 500 sessions on five machines, against 500 on one. All of them share this machine's cores. */
export async function measure(sennit): Promise<Figure[]> {
  const alone = createSandbox()
  const boxes = []
  try {
    for (let number = 0; number < MACHINES; number++) boxes.push(await startMachine(sennit, `box${number}`))
    for (const each of [alone, ...boxes]) defineAgents(each, { puppet: PUPPET })
    for (const box of boxes) await box.add()
    await fill(alone, [undefined])
    const repo = await fill(
      sennit,
      boxes.map(({ name }) => name),
    )
    for (const { wire } of boxes) wire.delay(ROUND_TRIP_MS)
    await sleep(5000)
    const [box] = boxes
    const report = (state: string) => appendFileSync(join(box.home, 's-0'), `\x1b]7501;state=${state}\x1b\\`)

    const [list, listAlone] = await inTurn(
      15,
      [sennit, alone].map((each) => () => timed(() => each.cli('list'))),
    )
    const [boardAlone] = await inWindow(alone, (page) => inTurn(7, [() => loadBoard(page)]))
    const [change, board] = await inWindow(sennit, async (page) => [
      await delayToCard(page, 's-0', report),
      ...(await inTurn(7, [() => loadBoard(page)])),
    ])
    const [start, startAlone] = await inTurn(5, [
      (round) =>
        timed(() => sennit.call('session.create', { name: `new-${round}`, agent: 'puppet', repo, on: box.name })),
      () => timed(() => box.ssh('true')),
    ])

    const returns: number[] = []
    for (const [round, strike] of ['cut', 'freeze', 'cut', 'freeze'].entries()) {
      const [state, status] = round % 2 === 0 ? ['working', 'running'] : ['done', 'done']
      box.wire[strike]()
      await box.isShownAs('unreachable')
      report(state)
      await sleep(1000 + Math.random() * 3000)
      box.wire.mend()
      const isCurrent = ({ staleSince, ...session }) => !staleSince && session.status === status
      returns.push(
        await timed(() => until(async () => isCurrent(await sennit.call('session.get', { session: 's-0' })))),
      )
    }

    const local = (value: number) => ({ name: '500 local sessions', value })
    return [
      { name: '`sennit list`', value: list, unit: 'ms', baseline: local(listAlone), target: { times: 1 } },
      { name: 'loading the board', value: board, unit: 'ms', baseline: local(boardAlone), target: { times: 1 } },
      {
        name: 'a change there to its painted card, p95',
        value: change,
        unit: 'ms',
        target: { atMost: ROUND_TRIP_MS + 50 },
      },
      {
        name: 'a new session there',
        value: start,
        unit: 'ms',
        baseline: { name: '`ssh box true`', value: startAlone },
      },
      {
        name: 'current again after the link returns, worst of 4',
        value: Math.max(...returns),
        unit: 'ms',
        target: { atMost: 3000 },
      },
    ]
  } finally {
    await Promise.all([alone, ...boxes].map((each) => each.dispose()))
  }
}
