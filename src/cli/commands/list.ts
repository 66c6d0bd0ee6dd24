import { Option } from 'commander'
import { LOCAL } from '../../shared/machine'
import { STATUSES, type Session, type Status } from '../../shared/session'
import { timeInWords } from '../../shared/time-in-words'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { noteRequests } from '../note-requests'
import { repo } from '../option-values'
import { report, tell } from '../output'
import { SESSION_COLUMNS } from '../session-columns'
import { printTable } from '../table'
import { TRASH_COLUMNS } from '../trash-columns'

interface Options extends JsonOption {
  repo?: string
  status?: Status
  deleted?: boolean
  tree?: boolean
}

/** Each followed by its descendants, whose names are drawn as branches. */
function asTree(sessions: Session[]): Session[] {
  const ids = new Set<string | null>(sessions.map(({ id }) => id))
  const branch = (parent: string, stem: string): Session[] =>
    sessions
      .filter((session) => session.parent === parent)
      .flatMap((child, index, all) => {
        const isLast = index === all.length - 1
        return [
          { ...child, name: `${stem}${isLast ? '└─' : '├─'} ${child.name}` },
          ...branch(child.id, `${stem}${isLast ? '·  ' : '│  '}`),
        ]
      })
  return sessions.filter(({ parent }) => !ids.has(parent)).flatMap((root) => [root, ...branch(root.id, '')])
}

async function listDeleted(options: Options): Promise<void> {
  const wanted = options.repo
  const worktrees = wanted ? await call('worktree.list', { repo: wanted }) : []
  const isWanted = ({ projectId }: Session) => !wanted || worktrees.some((each) => each.projectId === projectId)
  const entries = (await call('trash.list', {})).filter(({ session }) => session && isWanted(session))
  const sessions = entries.map(({ session, deletedAt, expiresAt }) => ({ ...session, deletedAt, expiresAt }))
  report(options, sessions, () =>
    entries.length > 0 ? printTable(entries, TRASH_COLUMNS) : tell('No deleted sessions.'),
  )
}

async function list(options: Options): Promise<void> {
  if (options.deleted) return listDeleted(options)
  const sessions = await call('session.list', { repo: options.repo, status: options.status })
  await noteRequests(sessions, { inPassing: true })
  report(options, sessions, () => {
    if (sessions.length === 0) {
      return tell(options.repo || options.status ? 'No session matches.' : 'No sessions. Start one: `sennit new NAME`.')
    }
    const { SUMMARY, ...first } = SESSION_COLUMNS
    const BEHIND = ({ behind, landing }: Session) => (behind && landing?.state !== 'landed' ? String(behind) : null)
    const MACHINE = ({ machine, staleSince }: Session) =>
      `${machine ?? LOCAL}${staleSince ? `, as of ${timeInWords(staleSince)}` : ''}`
    const optional = {
      ...(sessions.some(({ machine }) => machine) && { MACHINE }),
      ...(sessions.some(BEHIND) && { BEHIND }),
    }
    const columns = { ...first, ...optional, SUMMARY }
    printTable(options.tree ? asTree(sessions) : sessions, columns)
  })
}

export function register(program: SennitCommand): void {
  program
    .command('list')
    .description('List sessions, oldest first')
    .option('--repo <repo>', "only those of this repository: a path or a project's name", repo)
    .addOption(new Option('--status <status>', 'only those with this status').choices(STATUSES))
    .addOption(new Option('--deleted', 'list those that can be restored instead, latest first').conflicts('status'))
    .option('--tree', 'show children under their parents')
    .json()
    .example('sennit list --status waiting')
    .example('sennit list --repo . --json')
    .action(list)
}
