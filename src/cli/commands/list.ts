import { basename } from 'node:path'
import { Option } from 'commander'
import { STATUSES, type Session, type Status } from '../../shared/session'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { repo } from '../option-values'
import { report, tell } from '../output'
import { printTable } from '../table'

interface Options extends JsonOption {
  repo?: string
  status?: Status
}

/** The most pressing thing known about a session. */
function headline({ attention, summary, activity, lastReply, prompt }: Session): string | null {
  return attention ? `${attention.kind}: ${attention.text}` : (summary ?? activity ?? lastReply ?? prompt)
}

async function list(options: Options): Promise<void> {
  const sessions = await call('session.list', { repo: options.repo, status: options.status })
  report(options, sessions, () => {
    if (sessions.length === 0) {
      return tell(options.repo || options.status ? 'No session matches.' : 'No sessions. Start one: `sennit new NAME`.')
    }
    printTable(sessions, {
      NAME: (session) => session.name,
      STATUS: (session) => session.status,
      AGENT: (session) => session.agent,
      REPO: (session) => session.repo && basename(session.repo),
      BRANCH: (session) => session.branch,
      SUMMARY: headline,
    })
  })
}

export function register(program: SennitCommand): void {
  program
    .command('list')
    .description('List sessions, oldest first')
    .option('--repo <repo>', "only those of this repository: a path or a project's name", repo)
    .addOption(new Option('--status <status>', 'only those with this status').choices(STATUSES))
    .json()
    .example('sennit list --status waiting')
    .example('sennit list --repo . --json')
    .action(list)
}
