import { fork } from 'node:child_process'
import { SennitError } from '../../shared/errors'
import { runGit, type GitResult } from './git-process'
import type { Lifetime } from './lifetime'
import { logFailure } from './log'
import { workerOnDemand } from './worker-on-demand'

/** The helper takes the memory of a bare Node, which an idle engine gives back. */
const IDLE_MS = 10_000
/** The less memory it has, the less each start of git costs. */
const SMALL = ['--max-semi-space-size=1', '--single-threaded', '--no-opt']

export interface Request {
  id: number
  call: Parameters<typeof runGit>
}

export type Outcome =
  | GitResult
  | { expected: Pick<SennitError, 'code' | 'message' | 'hint'> }
  | { unexpected: { code?: string; message: string } }
export type Reply = 'ready' | { id: number; outcome: Outcome }

function startHelper(program: string) {
  const child = fork(program, { execArgv: SMALL, serialization: 'advanced' })
  const waiting = new Map<number, (outcome?: Outcome) => void>()
  let [isReady, lastId] = [false, 0]
  child.on('message', (reply: Reply) => (reply === 'ready' ? (isReady = true) : waiting.get(reply.id)?.(reply.outcome)))
  child.on('error', logFailure('Running git')).on('exit', () => waiting.forEach((settle) => settle()))

  async function run(...call: Request['call']): Promise<GitResult> {
    const id = ++lastId
    const outcome = await new Promise<Outcome | undefined>((settle) => {
      waiting.set(id, settle)
      child.send({ id, call } satisfies Request, (error) => error && settle(undefined))
    }).finally(() => waiting.delete(id))
    if (!outcome) throw new SennitError('git-failed', `Lost track of git in ${call[0]}.`)
    if ('expected' in outcome) throw new SennitError(outcome.expected.code, outcome.expected.message, outcome.expected)
    if ('unexpected' in outcome) throw Object.assign(new Error(), outcome.unexpected)
    return outcome
  }

  return Object.assign(child, { run, isReady: () => isReady, terminate: () => child.kill() })
}

/**
 * Starting a process holds a thread for longer the more memory its parent has, and a fleet that starts its turns
 * together needs hundreds of git commands. This starts them from a small process, built from git-worker.ts.
 */
export function gitInHelper(program: string, lifetime: Lifetime): typeof runGit {
  const withHelper = workerOnDemand(() => startHelper(program), IDLE_MS, lifetime)
  return (cwd, args, options) =>
    withHelper((helper) =>
      // No command waits for the helper to start, and neither a function nor a signal can be sent to it.
      (helper.isReady() && !options.onOutput && !options.signal ? helper.run : runGit)(cwd, args, options),
    )
}
