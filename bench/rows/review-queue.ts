import { writeFiles } from '../../test/sandbox'
import type { Figure } from '../figure'
import { take } from '../screens-tour'
import { defineAgents } from '../sessions'
import { median } from '../timing'
import { inWindow } from '../window'

const SESSIONS = 21
const FILES = 10

const source = (edited: number) =>
  Array.from({ length: 300 }, (_, n) => `export const value${n} = compute(${n % 10 ? n : n + edited})\n`).join('')

/** Twenty steps through sessions that have each changed thirty lines in each of ten files. */
export async function measure(sennit): Promise<Figure[]> {
  const filesOf = (edited: number) =>
    Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`src/${edited}/${n}.ts`, source(edited)]))
  const original = Object.keys(Object.assign({}, ...Array.from({ length: SESSIONS }, (_, n) => filesOf(n + 1))))
  const repo = sennit.repo('api', Object.fromEntries(original.map((path) => [path, source(0)])))
  defineAgents(sennit, { waiting: String.raw`echo ready; read; printf '\033]7501;state=done\033\\'; exec cat` })
  for (let index = 1; index <= SESSIONS; index++) {
    const { name, worktreePath } = await sennit.call('session.create', { name: `s${index}`, repo, agent: 'waiting' })
    await sennit.shows(name, 'ready')
    writeFiles(worktreePath, filesOf(index))
    await sennit.call('session.type', { session: name, text: '\r', submit: false })
    await sennit.reaches(name, { status: 'done' })
  }
  const steps = await inWindow(sennit, async (page) => {
    const diffOf = (index: number) => `section[aria-label=Changes]:has([title^="src/${index}/"]) .cm-changedLine`
    await page.evaluate(take, { press: 'Review queue', shows: diffOf(1) })
    const times: number[] = []
    for (let index = 2; index <= SESSIONS; index++) {
      await page.waitForSelector('[aria-label=Decide]:not([data-too-new])')
      times.push((await page.evaluate(take, { press: 'Skip', shows: diffOf(index) })).painted)
    }
    return times
  })
  return [
    {
      name: 'stepping to the next session in the review queue, to its painted diff',
      value: median(steps),
      unit: 'ms',
      target: { atMost: 100 },
    },
  ]
}
