import { randomInt } from 'node:crypto'
import { parseArgs } from 'node:util'
import { z } from 'zod'
import { has, REQUIREMENTS } from '../requirements'
import { createSandbox } from '../sandbox'
import { runLinkChaos } from './links'
import { runChaos } from './run'

const { values } = parseArgs({
  options: { minutes: { type: 'string' }, seed: { type: 'string' }, links: { type: 'boolean' } },
})
const options = z
  .object({ minutes: z.coerce.number().min(0).default(20), seed: z.coerce.number().int().default(randomInt(1e6)) })
  .safeParse(values)

const needed = values.links ? 'machines' : 'electron'
if (!options.success || !has(needed)) {
  console.error(options.error ? z.prettifyError(options.error) : REQUIREMENTS[needed].fix)
  process.exit(2)
}

const sennit = createSandbox()
const onAudit = ({ faults }) =>
  console.log(`${new Date().toLocaleTimeString()}  All is well after ${faults.length} faults.`)
console.log(`Seed ${options.data.seed}, for ${options.data.minutes} minutes, in ${sennit.root}`)
try {
  const { faults, counts, ledger } = await (values.links ? runLinkChaos : runChaos)(sennit, {
    ...options.data,
    onAudit,
  })
  console.table(counts)
  if (!values.links) console.log(`${ledger.claims.length} claims, ${ledger.runs.size} trigger results.`)
  console.log(`Passed, with ${faults.length} faults of ${new Set(faults).size} kinds.`)
  await sennit.dispose()
} catch (error) {
  console.error(error, `\nIts files and logs are kept in ${sennit.root}.`)
  process.exitCode = 1
}
