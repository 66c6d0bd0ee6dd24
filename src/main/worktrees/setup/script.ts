import type { Environment } from '../../platform/environment'
import type { Variables } from '../../platform/inherited-environment'
import { shellQuote } from '../../platform/shell-quote'
import { mayHaveOldBash } from '../../platform/system/conventions'
import { loadingEnvrc } from '../direnv'
import { guardedForOldBash } from './guards'

export interface Script {
  text: string
  cwd: string
  variables: Variables
  /** A line to print before it. */
  heading?: string
  /** The checkout's own `.envrc` may be an agent's work. */
  skipsEnvrc?: boolean
}

/** Scripts run in bash and not the user's shell, because a script must mean the same to everyone. */
export const scriptShell = async (environment: Environment) => (await environment.locate('bash')) ?? '/bin/sh'

/** The `post-checkout` hook runs before the scripts of set-up. If it fails, it runs again once set-up has finished. */
export function withHook(setUp: Script[], hook: string | undefined, place: Omit<Script, 'text'>): Script[] {
  const hooks = hook ? [{ ...place, text: hook }] : []
  return setUp.length > 0 ? [...hooks, ...setUp, ...hooks] : hooks
}

/** A program that runs scripts one after another, each in a shell of its own, until a command fails. */
export async function scriptProgram(environment: Environment, scripts: Script[]) {
  const [shell, env] = await Promise.all([scriptShell(environment), environment.forChild()])
  const line = (...words: string[]) => words.map(shellQuote).join(' ')

  async function linesOf({ text, cwd, variables, heading, skipsEnvrc }: Script): Promise<string[]> {
    const plain = text.replaceAll('\r\n', '\n')
    return [
      ...(heading ? [line('printf', '\\033[1m%s\\033[0m\\n', heading)] : []),
      line('cd', cwd),
      ...Object.entries(variables).map((pair) => line('export', pair.join('='))),
      ...(skipsEnvrc ? [] : [loadingEnvrc(cwd)]),
      line(shell, '-ec', '--', mayHaveOldBash() ? await guardedForOldBash(shell, plain) : plain),
    ]
  }

  const source = (await Promise.all(scripts.map(linesOf))).flat().join('\n')
  return { command: shell, args: ['-ec', source], cwd: scripts[0]?.cwd ?? '/', env }
}
