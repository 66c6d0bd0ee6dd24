import { version } from '../../package.json'
import { SennitCommand } from './command'
import { printRaw, tell } from './output'

type Register = (program: SennitCommand, build: typeof buildProgram) => void

/** In the order `--help` lists them. A call loads only the file that holds its command. */
const GROUPS: [names: string[], load: () => Promise<{ register: Register }>][] = [
  [['new'], () => import('./commands/new')],
  [['fork'], () => import('./commands/fork')],
  [['switch', 'continue'], () => import('./commands/switch')],
  [['attach'], () => import('./commands/attach')],
  [['list'], () => import('./commands/list')],
  [['logs'], () => import('./commands/logs')],
  [['transcript', 'search', 'conversations'], () => import('./commands/conversations')],
  [['type', 'status'], () => import('./commands/type')],
  [['wait'], () => import('./commands/wait')],
  [['stop', 'resume', 'clear', 'rename'], () => import('./commands/lifecycle')],
  [['delete', 'restore'], () => import('./commands/delete')],
  [['trash'], () => import('./commands/trash')],
  [['setup', 'run'], () => import('./commands/setup')],
  [['worktree'], () => import('./commands/worktree')],
  [['msg'], () => import('./commands/msg')],
  [['answer', 'rules'], () => import('./commands/answer')],
  [['notes'], () => import('./commands/notes')],
  [['store'], () => import('./commands/store')],
  [['link', 'unlink'], () => import('./commands/link')],
  [['mcp'], () => import('./commands/mcp')],
  [['orchestrator'], () => import('./commands/orchestrator')],
  [['kb'], () => import('./commands/kb')],
  [['trigger'], () => import('./commands/trigger')],
  [['scenario'], () => import('./commands/scenario')],
  [['review', 'check'], () => import('./commands/review')],
  [['compare', 'pick'], () => import('./commands/rivals')],
  [['diff', 'discard'], () => import('./commands/diff')],
  [['commit', 'describe'], () => import('./commands/describe')],
  [['checkpoint'], () => import('./commands/checkpoint')],
  [['update'], () => import('./commands/update')],
  [['land', 'conflicts'], () => import('./commands/land')],
  [['pr'], () => import('./commands/pr')],
  [['usage'], () => import('./commands/usage')],
  [['events'], () => import('./commands/events')],
  [['project'], () => import('./commands/project')],
  [['machine', 'move'], () => import('./commands/machine')],
  [['engine'], () => import('./commands/engine')],
  [['doctor'], () => import('./commands/doctor')],
  [['completion', 'complete'], () => import('./commands/completion')],
  [['open'], () => import('./commands/open')],
  [['demo', 'demo-agent'], () => import('./commands/demo')],
  [['hook'], () => import('./commands/hook')],
]

/** Holds the command called `name`, or every command if there is none by that name. */
export async function buildProgram(name?: string): Promise<SennitCommand> {
  const program = new SennitCommand('sennit')
    .description('Run many coding agents at once, each in its own git worktree.')
    .version(version)
    .example('sennit new auth --prompt "Add token refresh"')
    .example('sennit wait auth')
    .exitOverride()
    .configureOutput({ writeOut: printRaw, outputError: (text) => tell(text.trimEnd()) })
    .showHelpAfterError('Add --help to see what the command takes.')
    .addHelpText('afterAll', ({ command }) =>
      command instanceof SennitCommand ? ['\nExamples:', ...command.examples].join('\n  ') : '',
    )
  const named = GROUPS.filter(([names]) => name !== undefined && names.includes(name))
  for (const [, load] of named.length > 0 ? named : GROUPS) (await load()).register(program, buildProgram)
  return program
}
