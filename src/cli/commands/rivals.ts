import { SennitError } from '../../shared/errors'
import { contestOf, stateOf } from '../../shared/session'
import { formatSpending } from '../../shared/usage'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { print, report, tell } from '../output'
import { printTable } from '../table'
import { reportDeleted } from './delete'

async function compare(name: string, options: JsonOption & { judge?: string | boolean }): Promise<void> {
  if (options.judge) {
    const judge = await call('rivals.judge', {
      rivals: name,
      agent: options.judge === true ? undefined : options.judge,
    })
    tell(`${judge.name} is judging them.`)
    await call('session.wait', { sessions: [judge.id] })
  }
  const comparison = await call('rivals.compare', { rivals: name })
  const { rivals, judge } = comparison
  report(options, comparison, () => {
    printTable(rivals, {
      NAME: (rival) => rival.name,
      AGENT: ({ agent }) => agent,
      STATUS: stateOf,
      CHECK: ({ check }) => check?.state ?? null,
      CHANGES: ({ changes: { files, added, removed } }) => (files > 0 ? `${files} (+${added} -${removed})` : null),
      TOKENS: formatSpending,
    })
    for (const rival of rivals) if (rival.lastReply) print(`\n${rival.name}:\n${rival.lastReply}`)
    if (judge?.attention)
      tell(`\n${judge.name} needs you: ${judge.attention.text}. See \`sennit attach ${judge.name}\`.`)
    else if (judge) print(`\nVerdict of ${judge.name}:\n${judge.lastReply ?? 'None yet.'}`)
    for (const { id, name: own, tree } of rivals)
      if (judge && judge.rivalry?.judged?.[id] !== tree) tell(`${own} has changed since it was judged.`)
  })
}

async function pick(name: string, options: JsonOption): Promise<void> {
  const all = await call('session.list', {})
  const sharing = all.flatMap((each) => (contestOf(each) && each.rivalry?.name === name ? each.name : []))
  if (sharing.length > 0 && !all.some((each) => each.name === name))
    throw new SennitError('invalid-input', `Say which of them to keep: ${sharing.join(', ')}.`)
  const session = await call('session.get', { session: name })
  const contest = contestOf(session)
  if (!contest) throw new SennitError('invalid-input', `${session.name} has no rivals.`)
  const others = all.filter(({ id, rivalry }) => rivalry?.id === contest && id !== session.id)
  const sessions = others.map(({ id }) => id)
  reportDeleted(
    sessions.length > 0 ? await call('session.delete', { sessions, keeping: session.id }) : { deleted: [], failed: [] },
    options,
  )
  if (!options.json) tell(`Kept ${session.name}.`)
}

export function register(program: SennitCommand): void {
  program
    .command('compare')
    .description('Show rivals side by side: their checks, sizes, tokens and replies')
    .argument('<name>', 'the name that they share, or one of them')
    .option('--judge [agent]', 'first have an agent say which did best (default: default_agent)')
    .json()
    .example('sennit compare menu --judge')
    .action(compare)
  program
    .command('pick')
    .description('Keep one rival, and move the others and their judge to the trash')
    .argument('<session>', 'its name or id')
    .json('print the new entries of the trash as JSON')
    .example('sennit pick menu-2')
    .action(pick)
}
