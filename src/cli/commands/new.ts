import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { Option } from 'commander'
import { ancestorsOf } from '../../main/platform/inside'
import type { Input } from '../../shared/contract'
import { SennitError } from '../../shared/errors'
import { PERMISSIONS, type Permissions } from '../../shared/session'
import { splitAtDashes } from '../after-dashes'
import { afterStart, BACKGROUND, type StartOptions } from '../after-start'
import { readAttachments } from '../attachments'
import type { SennitCommand } from '../command'
import { call } from '../connect'
import { currentRepo, repeated, repo, wholeNumberFrom, worktree } from '../option-values'
import { report, tell } from '../output'
import { promptFrom, withPromptOptions, type PromptOptions } from '../prompt-options'

interface Options extends StartOptions, PromptOptions {
  repo?: string
  agent?: string
  model?: string
  effort?: string
  attempts?: number
  attach?: string[]
  dir?: string
  continue?: string
  base?: string
  branch?: string
  worktree?: string
  inPlace?: boolean
  allowConcurrent?: boolean
  noRepo?: boolean
  mirror?: string
  on?: string
  task?: string
  issue?: string
  pr?: string
  permissions?: Permissions
}

function nameAndArguments(operands: string[]): [name: string | undefined, args: string[]] {
  const [[name, extra], args] = splitAtDashes(operands)
  if (extra === undefined) return [name, args]
  throw new SennitError('invalid-input', `"${extra}" is one word too many.`, {
    hint: 'Give a prompt with --prompt, and arguments for the agent after --.',
  })
}

/** A folder that exists from here is named from the top of the checkout that holds it. Any other is named so already. */
function fromTheTop(dir: string): string {
  const path = resolve(dir)
  const top = existsSync(path) && ancestorsOf(join(process.cwd(), '-')).find((each) => existsSync(join(each, '.git')))
  return top ? relative(top, path) || '.' : dir
}

/** The options that choose a place or a source of work, of which each rival would need its own. */
const NOT_FOR_RIVALS = [
  'continue',
  'branch',
  'worktree',
  'task',
  'issue',
  'pr',
  'inPlace',
  'allowConcurrent',
  'noRepo',
  'mirror',
] as const

async function newRivals(
  { agent, ...request }: Input<'session.create'>,
  attempts: number | undefined,
  options: StartOptions,
) {
  const other = NOT_FOR_RIVALS.find((key) => request[key] !== undefined)?.replace(
    /[A-Z]/,
    (letter) => `-${letter.toLowerCase()}`,
  )
  if (other)
    throw new SennitError(
      'invalid-input',
      `Rivals each get a new worktree and one prompt, so --${other} does not go with them.`,
    )
  const agents = agent?.split(',').map((name) => name.trim())
  const rivals = await call('rivals.start', { ...request, prompt: request.prompt ?? '', agents, attempts })
  report(options, rivals, () => {
    for (const rival of rivals) tell(`Started ${rival.name} (${rival.agent}) in ${rival.worktreePath}`)
    tell(`\`sennit compare ${rivals[0]?.rivalry?.name}\` shows them side by side.`)
  })
  for (const warning of new Set(rivals.flatMap(({ warnings = [] }) => warnings))) tell(`warning: ${warning}`)
}

async function newSession(first: string | undefined, rest: string[], options: Options): Promise<void> {
  const [name, args] = nameAndArguments(first === undefined ? [] : [first, ...rest])
  if ((name ?? options.issue ?? options.pr) === undefined) {
    throw new SennitError('invalid-input', "missing required argument 'name'", {
      hint: 'Only --issue and --pr need none.',
    })
  }
  const { json, background, prompt, promptFile, attempts, attach, dir, ...given } = options
  const request = {
    ...given,
    name,
    args: args.length > 0 ? args : undefined,
    repo: given.repo ?? (given.noRepo || given.mirror ? undefined : currentRepo()),
    dir: dir && !given.repo ? fromTheTop(dir) : dir,
    prompt: await promptFrom({ prompt, promptFile }),
    attach: attach && (await readAttachments(attach)),
  }
  if (attempts !== undefined || given.agent?.includes(',')) return newRivals(request, attempts, { json })
  await afterStart(await call('session.create', request), { json, background })
}

export function register(program: SennitCommand): void {
  const noRepo = new Option('--no-repo', 'work in a scratch folder').conflicts('repo')
  // As a negation it would share one value with --repo, and the later of the two would silently win.
  noRepo.negate = false

  withPromptOptions(program.command('new'))
    .description('Start an agent in a new worktree, on a new branch, and attach to it')
    .argument('[name]', 'names the session, its worktree and its branch; optional with --issue or --pr')
    .argument('[args...]', "after --, arguments for the agent's program")
    .option('--repo <repo>', "a path or a project's name (default: that of the current folder or session)", repo)
    .option('--agent <agent>', 'a built-in agent or one from config.toml, or A,B,C for rivals (default: default_agent)')
    .option(
      '--attempts <number>',
      'start so many rivals of each agent, as NAME-1, NAME-2 and so on',
      wholeNumberFrom(1),
    )
    .option('--on <machine>', 'run on this machine, or with auto on the one with most room (default: local)')
    .option('--attach <file>', 'give the prompt an image or a file; repeat it for more', repeated)
    .option('--dir <folder>', 'start the agent in this folder of the repository')
    .option('--model <model>', "the model to use (default: the agent's own setting)")
    .option('--effort <effort>', "how hard it thinks, such as low or high (default: the agent's own setting)")
    .option('--continue <id>', 'carry on a copy of this conversation, from `sennit conversations`')
    .option('--base <ref>', 'the branch or commit to start from (default: the default branch)')
    .option('--branch <branch>', 'work on this branch, which is made if it does not exist')
    .option('--worktree <worktree>', 'join a worktree: its path, its branch or a session in it', worktree)
    .option('--task <slug>', 'claim this task of the knowledge base, and start on it')
    .option('--issue <number>', 'start on this GitHub issue, which its pull request then closes; a URL does too')
    .option('--pr <number>', "work on this pull request's branch; a URL does too")
    .option('--in-place', 'work in the main checkout itself')
    .option('--allow-concurrent', 'share the main checkout with another live session')
    .addOption(noRepo)
    .addOption(new Option('--mirror <session>', "see that session's live worktree, read-only").conflicts('repo'))
    .addOption(new Option('--permissions <mode>', 'what the agent may do without asking').choices(PERMISSIONS))
    .option(...BACKGROUND)
    .json('print the session as JSON, and do not attach')
    .example('sennit new auth --prompt "Add token refresh"')
    .example('sennit new docs --repo ~/Code/api --prompt-file task.md --permissions edits --background')
    .example('sennit new --issue 12')
    .example('sennit new migrate --on box --prompt "Move the tests to Vitest"')
    .example('sennit new menu --agent claude,codex --attach menu.png --dir packages/web --prompt "Build this menu"')
    .example('sennit new cache --permissions plan --effort high --prompt "Design a cache" -- --verbose')
    .example('sennit new review --mirror auth --prompt "Review the changes"')
    .action(newSession)
}
