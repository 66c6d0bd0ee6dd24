import type { Output } from '../../shared/contract'
import { SennitError } from '../../shared/errors'
import type { Session } from '../../shared/session'
import { unlandedLines } from '../../shared/unlanded'
import type { JsonOption, SennitCommand } from '../command'
import { confirm } from '../confirm'
import { call } from '../connect'
import { EXIT } from '../exit-codes'
import { duration, repo } from '../option-values'
import { report, tell } from '../output'
import { SESSION_COLUMNS } from '../session-columns'
import { printTable } from '../table'

interface Options extends JsonOption {
  repo?: string
  stopped?: boolean
  done?: boolean
  landed?: boolean
  stale?: number
  dryRun?: boolean
  force?: boolean
}

function consequence(sessions: Session[]): string {
  const names = sessions.map(({ name, status }) => `${name} (${status})`).join(', ')
  return `This stops and deletes ${names}. Branches stay, and the rest goes to the trash.`
}

export function reportDeleted({ deleted, failed }: Output<'session.delete'>, options: JsonOption): void {
  if (failed.length > 0) process.exitCode = EXIT.failure
  report(options, deleted, () => {
    for (const { name, expiresAt } of deleted) {
      tell(`Deleted ${name}. \`sennit restore ${name}\` brings it back until ${expiresAt.slice(0, 10)}.`)
    }
  })
  for (const { name, worktree } of deleted)
    if (worktree?.teardownFailure) tell(`warning: ${name}: ${worktree.teardownFailure}`)
  for (const { name, reason } of failed) tell(`error: ${name} was not deleted. ${reason}`)
}

async function deleteSessions(names: string[], options: Options): Promise<void> {
  const filters = {
    repo: options.repo,
    stopped: options.stopped,
    done: options.done,
    landed: options.landed,
    staleMs: options.stale,
  }
  if (names.length === 0 && Object.values(filters).every((value) => value === undefined)) {
    throw new SennitError('invalid-input', 'Nothing says which sessions to delete.', {
      hint: 'Name them, or give --repo, --stopped, --done, --landed or --stale.',
    })
  }
  const { sessions, hint } = await call('session.select', { ...filters, ...(names.length > 0 && { sessions: names }) })
  if (sessions.length === 0) return (report(options, []), tell(`No session matches.${hint ? ` ${hint}` : ''}`))
  if (options.dryRun) report(options, sessions, () => printTable(sessions, SESSION_COLUMNS))
  if (hint) tell(hint)
  for (const line of unlandedLines(sessions)) tell(line)
  if (options.dryRun) return tell('Nothing was deleted. Without --dry-run, these would be.')
  await confirm(consequence(sessions), options)
  const ids = sessions.map(({ id }) => id)
  reportDeleted(await call('session.delete', { sessions: ids, landed: options.landed }), options)
}

async function restore(entry: string, options: JsonOption): Promise<void> {
  const { session, worktree, notes } = await call('trash.restore', { entry })
  report(options, session ?? worktree, () => {
    tell(`Restored ${(session ?? worktree).name} in ${worktree.path}`)
    if (session) tell(`\`sennit resume ${session.name}\` continues it.`)
  })
  for (const note of notes) tell(note)
}

export function register(program: SennitCommand): void {
  program
    .command('delete')
    .description('Stop sessions and move them to the trash, each worktree with its last session; branches stay')
    .argument('[sessions...]', 'their names or ids')
    .option('--repo <repo>', "only those of this repository: a path or a project's name", repo)
    .option('--stopped', 'only those with no process, sparing any that a reboot cut off')
    .option('--done', 'only those that have finished')
    .option('--landed', 'only those at rest whose work is all on their base')
    .option('--stale <duration>', 'only those with no input, output or change of state for this long', duration)
    .option('--dry-run', 'list them, and delete nothing')
    .option('-f, --force', 'do not ask')
    .json('print the new entries of the trash as JSON, or with --dry-run the sessions')
    .example('sennit delete auth')
    .example('sennit delete --repo api --stale 7d --dry-run')
    .action(deleteSessions)

  program
    .command('restore')
    .description('Bring back a deleted session or worktree, with everything that existed only there')
    .argument('<deleted>', 'its name, for the latest one, or its id in `sennit trash list`')
    .json('print the session as JSON, or the worktree if it had none')
    .example('sennit restore auth')
    .action(restore)
}
