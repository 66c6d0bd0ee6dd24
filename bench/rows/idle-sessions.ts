import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import which from 'which'
import type { Figure } from '../figure'
import { cpuMilliseconds, residentMegabytes } from '../process-usage'
import { defineAgents, FILL_SCROLLBACK, startSessions } from '../sessions'

/** Time for quiet terminals to be parked and for V8 to hand memory back. */
const SETTLE_MS = 60_000
const WATCH_MS = 30_000

export async function measure(sennit): Promise<Figure[]> {
  const gitLog = join(sennit.root, 'git-calls')
  const git = which.sync('git', { path: sennit.env.PATH })
  sennit.program('git', `#!/bin/sh\necho >> '${gitLog}'\nexec '${git}' "$@"\n`)
  const gitCalls = () => readFileSync(gitLog).length
  defineAgents(sennit, { full: FILL_SCROLLBACK })
  const repo = sennit.repo()
  const callsBySetUp = gitCalls()
  for (const { name } of await startSessions(sennit, { agent: 'full', count: 100, repo })) {
    await sennit.shows(name, name, { timeout: 120_000 })
  }
  if (gitCalls() === callsBySetUp) throw new Error("The engine's git calls are not being counted.")
  await sleep(SETTLE_MS)

  const { pid, ptyHostPid } = await sennit.call('engine.status')
  const cpu = () => cpuMilliseconds(pid) + cpuMilliseconds(ptyHostPid)
  const before = { cpu: cpu(), git: gitCalls() }
  await sleep(WATCH_MS)
  const name = 'engine and PTY host, 100 idle sessions with full scrollback'
  return [
    { name, value: residentMegabytes([pid, ptyHostPid]), unit: 'MB', target: { atMost: 250 } },
    { name, value: ((cpu() - before.cpu) / WATCH_MS) * 100, unit: '% CPU', target: { atMost: 0.5 } },
    { name, value: gitCalls() - before.git, unit: 'git processes', target: { atMost: 0 } },
  ]
}
