import type { LandResult } from '../../shared/contract/landing'
import type { JsonOption, SennitCommand } from '../command'
import { call, withEngine } from '../connect'
import { EXIT } from '../exit-codes'
import { repo } from '../option-values'
import { report, tell } from '../output'
import { printTable } from '../table'

async function land(
  sessions: string[],
  { json, commit, message }: JsonOption & { commit?: boolean; message?: string },
): Promise<void> {
  const onItem = ({ session, state, text }: LandResult) =>
    tell(`${session}: ${text}${state === 'conflict' || state === 'check-failed' ? `\n${session} has been told.` : ''}`)
  const results = await withEngine((engine) =>
    engine.call('session.land', { sessions, commit: commit ?? message !== undefined, message }, { onItem }),
  )
  if (results.some(({ state }) => state !== 'landed')) process.exitCode = EXIT.failure
  report(
    { json },
    results,
    () =>
      results.some(({ state }) => state === 'landed') &&
      tell('Nothing was pushed. `sennit delete --landed` cleans up.'),
  )
}

async function conflicts(
  session: string | undefined,
  options: JsonOption & { repo?: string; tell?: boolean },
): Promise<void> {
  const found = await call('conflict.list', { repo: options.repo, session })
  report(options, found, () => {
    if (found.length === 0) return tell('No conflicts.')
    printTable(found, {
      SESSION: (each) => each.session,
      WITH: (each) => each.with,
      FILES: ({ files }) => files.join(', '),
    })
  })
  for (const name of new Set(options.tell ? found.map((each) => each.session) : []))
    await call('conflict.tell', { session: name })
}

export function register(program: SennitCommand): void {
  program
    .command('land')
    .description("Merge sessions into their base in turn, each only if the project's check passes on the result")
    .argument('<sessions...>', 'their names or ids')
    .option('--commit', 'commit outstanding edits first')
    .option('-m, --message <text>', 'for that commit')
    .json()
    .example('sennit land auth pagination --commit')
    .action(land)
  program
    .command('conflicts')
    .description('List sessions that would conflict with each other or their base, uncommitted edits included')
    .argument('[session]', 'only its conflicts')
    .option('--repo <repo>', "only those of this repository: a path or a project's name", repo)
    .option('--tell', 'send each listed session its conflicts')
    .json()
    .example('sennit conflicts')
    .action(conflicts)
}
