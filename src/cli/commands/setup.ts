import { Option } from 'commander'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { worktree } from '../option-values'
import { report, tell } from '../output'

async function setup(reference: string, { skip, again, ...options }: JsonOption & { skip?: boolean; again?: boolean }) {
  const target = await call('setup.retry', { worktree: reference, skip, again })
  const said = again && !target.setup ? 'There is nothing to do in' : skip ? 'Skipped' : 'Started'
  report(options, target, () => tell(`${said} the set-up of ${target.path}`))
}

async function stopRun(session: string, options: JsonOption): Promise<void> {
  const tab = (await call('session.get', { session })).tabs.find(({ kind }) => kind === 'run')
  if (tab) await call('tab.close', { session, terminal: tab.terminal })
  report(options, tab ?? null, () => tell(tab ? 'Stopped the run command.' : 'The run command was not running.'))
}

async function run(session: string, options: JsonOption & { stop?: boolean }): Promise<void> {
  if (options.stop) return stopRun(session, options)
  const tab = await call('tab.open', { session, kind: 'run' })
  report(options, tab, () => tell(`It is running. \`sennit logs ${session} --tab run -f\` follows it.`))
  const { machine, worktreeId } = await call('session.get', { session })
  const port = machine && (await call('state.get', {})).worktrees.find(({ id }) => id === worktreeId)?.port
  if (port) tell(`Its ports on ${machine} are here too, from http://localhost:${port} up.`)
}

export function register(program: SennitCommand): void {
  program
    .command('setup')
    .description("Retry a worktree's set-up; the agents that wait for it start once it succeeds")
    .argument('<worktree>', 'a session, or the path or branch of a worktree', worktree)
    .option('--skip', 'start the agents without it')
    .addOption(new Option('--again', 'run it once more, although it has finished').conflicts('skip'))
    .json('print the worktree as JSON')
    .example('sennit setup auth')
    .example('sennit setup auth --skip')
    .action(setup)

  program
    .command('run')
    .description("Start the project's `run` command in a session's worktree, in a tab of its own")
    .argument('<session>', 'its name or id')
    .option('--stop', 'end it instead')
    .json('print the tab as JSON')
    .example('sennit run auth')
    .example('sennit run auth --stop')
    .action(run)
}
