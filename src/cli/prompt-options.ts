import { Option } from 'commander'
import { SennitError } from '../shared/errors'
import type { SennitCommand } from './command'
import { readTextFile } from './text-input'

export interface PromptOptions {
  prompt?: string
  promptFile?: string
}

export function withPromptOptions(command: SennitCommand): SennitCommand {
  return command
    .addOption(new Option('--prompt <text>', "the agent's first prompt").conflicts('promptFile'))
    .option('--prompt-file <file>', 'read the first prompt from a file, or from stdin with -')
}

/** An empty file is more likely a failed step of a script than a wish for an agent with nothing to do. */
export async function promptFrom({ prompt, promptFile }: PromptOptions): Promise<string | undefined> {
  if (promptFile === undefined) return prompt
  const text = await readTextFile(promptFile)
  if (text.trim()) return text
  throw new SennitError('invalid-input', `--prompt-file ${promptFile} holds no text.`, {
    hint: 'Write the prompt there, or leave the option out.',
  })
}
