import { Option } from 'commander'
import { SennitError } from '../../shared/errors'
import { PERMISSIONS, type Permissions } from '../../shared/session'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { repo } from '../option-values'
import { report, tell } from '../output'
import { readTextFile } from '../text-input'

interface Options extends JsonOption {
  repo?: string
  prompt?: string
  promptFile?: string
  agent?: string
  model?: string
  base?: string
  permissions?: Permissions
  background?: boolean
}

/** An empty file is more likely a failed step of a script than a wish for an agent with nothing to do. */
async function readPrompt(file: string): Promise<string> {
  const prompt = await readTextFile(file)
  if (prompt.trim()) return prompt
  throw new SennitError('invalid-input', `--prompt-file ${file} holds no text.`, {
    hint: 'Write the prompt there, or leave the option out.',
  })
}

async function newSession(name: string, options: Options): Promise<void> {
  const { agent, model, base, permissions, promptFile } = options
  const session = await call('session.create', {
    name,
    // Inside a session the engine knows the repository, wherever the agent has wandered.
    repo: options.repo ?? (process.env.SENNIT_TOKEN ? undefined : process.cwd()),
    prompt: promptFile === undefined ? options.prompt : await readPrompt(promptFile),
    agent,
    model,
    base,
    permissions,
  })
  report(options, session, () => {
    tell(`Started ${session.name} (${session.agent}) on ${session.branch ?? 'no branch'} in ${session.worktreePath}`)
    if (!options.background) tell(`See it with \`sennit open\`, or follow it with \`sennit logs -f ${session.name}\`.`)
  })
}

export function register(program: SennitCommand): void {
  program
    .command('new')
    .description('Start an agent in a new worktree, on a new branch')
    .argument('<name>', 'names the session, its worktree and its branch')
    .option('--repo <repo>', "a path or a project's name (default: that of the current folder or session)", repo)
    .addOption(new Option('--prompt <text>', "the agent's first prompt").conflicts('promptFile'))
    .option('--prompt-file <file>', 'read the first prompt from a file, or from stdin with -')
    .option('--agent <agent>', 'a built-in agent or one from config.toml (default: default_agent)')
    .option('--model <model>', "the model to use (default: the agent's own setting)")
    .option('--base <ref>', 'the branch or commit to start from (default: the default branch)')
    .addOption(new Option('--permissions <mode>', 'what the agent may do without asking').choices(PERMISSIONS))
    .option('--background', 'just start it, without saying how to open it')
    .json('print the session as JSON')
    .example('sennit new auth --prompt "Add token refresh"')
    .example('sennit new docs --repo ~/Code/api --prompt-file task.md --permissions edits --background')
    .action(newSession)
}
