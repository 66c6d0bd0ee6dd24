import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { until } from '../test/sandbox'

/** Enough at once to keep the engine busy while git works. */
const CREATED_AT_ONCE = 4

/** More coloured lines than a terminal keeps, and then the session's name. */
export const FILL_SCROLLBACK = String.raw`seq -f "$(printf '\033[32m')%0110g$(printf '\033[m')" 6000
echo "$SENNIT_SESSION_NAME"; exec cat`

/** Defines an agent for each shell script, by name. */
export function defineAgents(sennit, scripts: Record<string, string>): void {
  for (const [name, script] of Object.entries(scripts)) sennit.program(`bench-${name}`, `#!/bin/sh\n${script}\n`)
  sennit.config(
    Object.keys(scripts)
      .map((name) => `[agents.${name}]\ncommand = "bench-${name}"\n`)
      .join(''),
  )
}

/** Starts sessions called `<agent>-0`, `<agent>-1` and so on. */
export async function startSessions(sennit, { agent, count, repo }) {
  const engine = await sennit.connect()
  const limit = pLimit(CREATED_AT_ONCE)
  const create = (index: number) => engine.call('session.create', { name: `${agent}-${index}`, agent, repo })
  return Promise.all(Array.from({ length: count }, (_, index) => limit(create, index)))
}

/** Starts `puppet-0` and so on, and resolves to a function that makes one of them report a state. */
export async function startPuppets(sennit, count: number) {
  const pipe = (name: string) => join(sennit.root, `${name}.pipe`)
  const own = `"${pipe('$SENNIT_SESSION_NAME')}"`
  defineAgents(sennit, { puppet: `mkfifo ${own}; exec cat <> ${own}` })
  const sessions = await startSessions(sennit, { agent: 'puppet', count, repo: sennit.repo() })
  await until(() => sessions.every(({ name }) => existsSync(pipe(name))))
  return (name: string, state: string) => appendFileSync(pipe(name), `\x1b]7501;state=${state}\x1b\\`)
}
