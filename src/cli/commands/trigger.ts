import type { TriggerRun, TriggerStatus } from '../../shared/contract/triggers'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { EXIT } from '../exit-codes'
import { print, report, tell } from '../output'
import { printTable } from '../table'

const COLUMNS = {
  NAME: ({ name }) => name,
  SOURCE: ({ definition: { watch, schedule, event } }) =>
    watch ? `watch ${watch.role ?? watch.repo}` : (schedule?.cron ?? event?.on ?? `every ${schedule?.every}`),
  ACTION: ({ definition }) => definition.action.type,
  'LAST RUN': ({ lastRun }) => lastRun?.state ?? null,
  NOW: ({ paused, degraded, nextRunAt, watching }) =>
    paused
      ? 'paused'
      : (degraded ??
        (nextRunAt
          ? `next at ${new Date(nextRunAt).toLocaleString()}`
          : watching.length > 0
            ? `watching ${watching.join(', ')}`
            : null)),
} satisfies Record<string, (trigger: TriggerStatus) => string | null>

const describe = ({ startedAt, state, cause, session, output }: TriggerRun) =>
  `${new Date(startedAt).toLocaleString()}  ${state}  ${cause}${session ? ` (${session})` : ''}${output && `\n${output.replaceAll(/^/gm, '    ')}`}`

async function list(options: JsonOption): Promise<void> {
  const triggers = await call('trigger.list', {})
  report(options, triggers, () =>
    triggers.length > 0 ? printTable(triggers, COLUMNS) : tell('No triggers. Add a [[trigger]] to config.toml.'),
  )
}

async function status(name: string | undefined, options: JsonOption): Promise<void> {
  if (!name) return list(options)
  const runs = await call('trigger.runs', { trigger: name, limit: 10 })
  const found = (await call('trigger.list', {})).filter((trigger) => trigger.name.toLowerCase() === name.toLowerCase())
  report(options, { ...found[0], runs }, () => {
    printTable(found, COLUMNS)
    for (const run of runs.toReversed()) print(`\n${describe(run)}`)
  })
}

export function register(program: SennitCommand): void {
  const trigger = program
    .command('trigger')
    .description("Inspect and control config.toml's triggers")
    .example('sennit trigger list')
  trigger.command('list').description('List triggers').json().example('sennit trigger list').action(list)
  trigger
    .command('status')
    .description('Show a trigger and its latest runs, with their output')
    .argument('[trigger]', 'its name')
    .json()
    .example('sennit trigger status tests')
    .action(status)
  const one = (name: string, description: string) =>
    trigger
      .command(name)
      .description(description)
      .argument('<trigger>', 'its name')
      .json()
      .example(`sennit trigger ${name} tests`)
  one('run', 'Run a trigger now, and wait for it')
    .option('--session <session>', 'for this session (default: each that it watches)')
    .action(async (name: string, options: JsonOption & { session?: string }) => {
      const runs = await call('trigger.run', { trigger: name, session: options.session })
      if (runs.some(({ state }) => state !== 'succeeded')) process.exitCode = EXIT.failure
      report(options, runs, () => print(runs.map(describe).join('\n')))
    })
  for (const [name, paused] of [
    ['pause', true],
    ['resume', false],
  ] as const) {
    one(name, paused ? 'Keep a trigger from firing, also after a restart' : 'Let a paused trigger fire again').action(
      async (wanted: string, options: JsonOption) =>
        report(options, await call('trigger.pause', { trigger: wanted, paused })),
    )
  }
}
