import { execFileSync } from 'node:child_process'
import { cliPath } from '../../test/sandbox'
import type { Figure } from '../figure'
import { defineAgents, startSessions } from '../sessions'
import { inTurn, timed } from '../timing'

const CALLS = [['list'], ['list', '--json'], ['logs', 'quiet-0'], ['status', '--session', 'quiet-0', 'Busy']]

export async function measure(sennit): Promise<Figure[]> {
  defineAgents(sennit, { quiet: 'echo ready; exec cat' })
  await startSessions(sennit, { agent: 'quiet', count: 100, repo: sennit.repo() })
  await sennit.reaches('quiet-99', { status: 'idle' })
  const node = (args: string[]) => () => timed(() => execFileSync(process.execPath, args, { env: sennit.env }))
  const [bare, ...calls] = await inTurn(40, [node(['-e', '0']), ...CALLS.map((args) => node([cliPath, ...args]))])
  return calls.map((value, index) => ({
    name: `sennit ${CALLS[index].join(' ')}, 100 sessions`,
    value,
    unit: 'ms',
    baseline: { name: 'node -e 0', value: bare },
    target: { plus: 30 },
  }))
}
