import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { SennitError } from '../../shared/errors'
import { agentsInWords, LOCAL, stateInWords, type MachineReport } from '../../shared/machine'
import { splitAtDashes } from '../after-dashes'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { forEachSession } from '../for-each-session'
import { report, tell } from '../output'
import { printTable } from '../table'

/** The engine runs ssh from another folder. */
const withWholePaths = (args: string[]) =>
  args.map((arg, index) => (/^-[Fi]$/.test(args[index - 1] ?? '') && existsSync(arg) ? resolve(arg) : arg))

function tellFound(machine: MachineReport): void {
  tell(`${machine.name} runs Sennit ${machine.version}.`)
  for (const line of agentsInWords(machine)) tell(line)
  for (const warning of machine.warnings) tell(`warning: ${warning}`)
}

async function add(name: string, second: string | undefined, rest: string[], options: JsonOption): Promise<void> {
  const [[destination, extra], args] = splitAtDashes(second === undefined ? [] : [second, ...rest])
  if (extra !== undefined)
    throw new SennitError('invalid-input', `"${extra}" is one word too many.`, {
      hint: 'Give arguments for ssh after --.',
    })
  if (!options.json) tell(`Connecting to ${destination ?? name}…`)
  const machine = await call('machine.add', { name, destination, args: withWholePaths(args) })
  report(options, machine, () => tellFound(machine))
}

async function list(options: JsonOption): Promise<void> {
  const [machines, sessions] = await Promise.all([call('machine.list', {}), call('session.list', {})])
  const counted = machines.map((each) => ({
    ...each,
    sessions: sessions.filter(({ machine }) => machine === each.name).length,
  }))
  report(options, counted, () => {
    if (machines.length === 0) return tell('No other machines. Add one: `sennit machine add NAME`.')
    printTable(counted, {
      NAME: ({ name }) => name,
      DESTINATION: ({ destination }) => destination,
      VERSION: ({ version }) => version,
      SESSIONS: (machine) => String(machine.sessions),
      STATE: stateInWords,
    })
  })
}

async function upgrade(names: string[], options: JsonOption): Promise<void> {
  const wanted = names.length > 0 ? names : (await call('machine.list', {})).map(({ name }) => name)
  const machines = await forEachSession(wanted, (machine) => call('machine.upgrade', { machine }))
  report(options, machines, () => machines.forEach(tellFound))
}

async function remove(name: string, { force, ...options }: JsonOption & { force?: boolean }): Promise<void> {
  const machine = await call('machine.remove', { machine: name, force })
  report(options, machine, () => tell(`Removed ${machine.name}. Its files, and any agents, are still there.`))
}

async function move(session: string, { to, ...options }: JsonOption & { to: string }): Promise<void> {
  const moved = await call('session.move', { session, to })
  report(options, moved, () =>
    tell(
      `Moved ${moved.name} to ${moved.machine ?? LOCAL}, in ${moved.worktreePath}. The original is in the trash, with its checkpoints and its other ignored files.`,
    ),
  )
  for (const warning of moved.warnings ?? []) tell(`warning: ${warning}`)
}

export function register(program: SennitCommand): void {
  const machine = program
    .command('machine')
    .description('Run sessions on other machines, over ssh')
    .example('sennit machine add box')

  machine
    .command('add')
    .description('Install Sennit on a machine that has Node 22 and git, and show its sessions here')
    .argument('<name>', 'what to call it')
    .argument('[destination]', 'whatever ssh takes (default: the name)')
    .argument('[args...]', 'after --, arguments for ssh')
    .json('print the machine and its agents as JSON')
    .example('sennit machine add box')
    .example('sennit machine add build me@10.0.0.7 -- -p 2222')
    .action(add)

  machine.command('list').description('List the other machines').json().example('sennit machine list').action(list)

  machine
    .command('upgrade')
    .description('Connect afresh, install this version where it is missing, and list the agents; those keep running')
    .argument('[machines...]', 'their names (default: all)')
    .json('print the machines and their agents as JSON')
    .example('sennit machine upgrade box')
    .action(upgrade)

  machine
    .command('remove')
    .description('Forget a machine that has no sessions; its files stay')
    .argument('<machine>', 'its name')
    .option('-f, --force', 'also if it has sessions, which go on running there')
    .json('print the machine as JSON')
    .example('sennit machine remove box')
    .action(remove)

  program
    .command('move')
    .description('Carry a session, with its commits, edits and conversation, to another machine')
    .argument('<session>', 'its name or id')
    .requiredOption('--to <machine>', "a machine's name, or local")
    .json('print the moved session as JSON')
    .example('sennit move auth --to box')
    .example('sennit move auth --to local')
    .action(move)
}
