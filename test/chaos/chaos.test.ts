import { expect } from 'vitest'
import { test } from '../fixtures'
import { has } from '../requirements'
import { runLinkChaos } from './links'
import { runChaos } from './run'

/** The fewest that both kill and freeze each of the three. */
const kinds = ['freeze engine, kill host', 'freeze host, kill engine', 'freeze window', 'kill window']

test.runIf(has('electron'))(
  'with 50 sessions at work, no kill or freeze loses, repeats or leaks anything',
  { timeout: 600_000 },
  async ({ sennit }) => {
    const { counts, ledger } = await runChaos(sennit, { seed: 1, kinds })
    for (const operation of ['message.send', 'notes.write', 'trigger.run', 'session.delete'])
      expect(counts[operation].acknowledged, operation).toBeGreaterThan(0)
    expect(ledger.claims).not.toEqual([])
  },
)

test.runIf(has('machines'))(
  'no cut, delay or freeze of a link loses or repeats anything',
  { timeout: 300_000 },
  async ({ sennit }) => {
    const { counts } = await runLinkChaos(sennit, { seed: 1 })
    expect(counts.acknowledged).toBeGreaterThan(200)
  },
)
