import pLimit from 'p-limit'

/** Enough at once to keep the engine busy while git works. */
const CREATED_AT_ONCE = 4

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
  return pLimit(CREATED_AT_ONCE).map(Array.from({ length: count }), (_, index) =>
    engine.call('session.create', { name: `${agent}-${index}`, agent, repo }),
  )
}
