import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as ofSandbox } from '../fixtures'
import { addPuppet } from '../puppet'
import { has } from '../requirements'
import { machineFixtures } from './machine'

export const base = ofSandbox.extend(machineFixtures)
export const test = base.runIf(has('machines'))

/** Gives the hub and each machine a puppet, and adds the machines. Returns by machine the function that gives orders. */
export async function withPuppets(sennit, boxes, config = '') {
  const orders = { local: addPuppet(sennit, `delegable = true\n${config}`) }
  for (const box of boxes) orders[box.name] = addPuppet(box, 'delegable = true')
  await sennit.cli('engine', 'start')
  await Promise.all(boxes.map((box) => box.add()))
  return orders
}

let orderNumber = 0

/** Has a puppet run a command, and resolves to its output and its exit code. It waits on the puppet's own machine. */
export async function runIn(machine, order, session, command) {
  const mark = `order-${++orderNumber}`
  order(session, `{ ${command}; } >"$TMPDIR/${mark}" 2>&1; echo "${mark}=$?."`)
  const [, code] = new RegExp(`${mark}=(\\d+)\\.`).exec(
    await machine.shows(`${session}@local`, new RegExp(`${mark}=\\d+\\.`), { timeout: 60_000 }),
  )
  return { code: Number(code), output: readFileSync(join(machine.env.TMPDIR, mark), 'utf8') }
}
