import type { Duplex } from 'node:stream'
import { z } from 'zod'
import type { Greeting } from '../../shared/connection'
import { explain, SennitError } from '../../shared/errors'
import { HUB } from '../../shared/machine'
import { USER, type Caller } from '../platform/handlers'
import { logFailure } from '../platform/log'
import { serveCalls } from './calls'
import type { RunOperation } from './run-operation'
import type { Services } from './services'
import type { Tokens } from './tokens'

const MAX_GREETING_BYTES = 16_384
const GREETING_TIMEOUT_MS = 30_000

const text = z.string().optional()
const id = z.string().regex(/^[\w-]+$/)
const greetingSchema: z.ZodType<Greeting> = z.union([
  z.object({
    channel: z.literal('rpc'),
    token: text,
    cwd: text,
    mark: text,
    sshAgent: text,
    fallbackSshAgent: text,
    hub: text,
  }),
  z.object({ channel: z.literal('uplink'), token: text, hub: id }),
  z.object({ channel: z.literal('terminal'), token: text, terminal: id, typist: id.max(80).optional() }),
])

/** Takes the first line off a stream, and leaves the rest to be read. */
async function readGreeting(duplex: Duplex): Promise<Greeting | null> {
  const timer = setTimeout(() => duplex.destroy(), GREETING_TIMEOUT_MS)
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of duplex.iterator({ destroyOnReturn: false })) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.includes('\n') || bytes.length > MAX_GREETING_BYTES) break
    }
    const end = bytes.indexOf('\n')
    if (end < 0 || end > MAX_GREETING_BYTES) return null
    if (end + 1 < bytes.length) duplex.unshift(bytes.subarray(end + 1))
    return greetingSchema.parse(JSON.parse(bytes.toString('utf8', 0, end)))
  } catch {
    // It hung up, or it is not a Sennit client.
    return null
  } finally {
    clearTimeout(timer)
  }
}

/** `isOwner` says that the transport itself lets only the user in, so no token is needed. */
export type ServeConnection = (duplex: Duplex, transport: { isOwner: boolean }) => void

export function connectionServer(services: Services, tokens: Tokens, runOperation: RunOperation): ServeConnection {
  const { config, environment, loginCheck, terminals, sessions, machines } = services

  function serveClient(duplex: Duplex, caller: Caller | SennitError): void {
    const { warn } = serveCalls(duplex, caller, runOperation)
    if (caller instanceof SennitError) return
    const faults = [terminals.hostFault(), loginCheck.fault()].map((fault) => fault && explain(fault))
    for (const problem of [config.state().problem, ...faults]) if (problem) void warn(problem)
  }

  function identify(greeting: Greeting, isOwner: boolean): Caller | SennitError {
    try {
      const { token, cwd, mark, sshAgent, fallbackSshAgent } = greeting
      if (!isOwner || token) return tokens.callerWith(token)
      if ('hub' in greeting && greeting.hub) return { ...USER, via: HUB }
      if (!mark) environment.useSshAgent(sshAgent ?? fallbackSshAgent, { isFallback: !sshAgent })
      return { ...USER, cwd, mark }
    } catch (error) {
      if (error instanceof SennitError) return error
      throw error
    }
  }

  async function serve(duplex: Duplex, isOwner: boolean): Promise<void> {
    const greeting = await readGreeting(duplex.on('error', () => duplex.destroy()))
    if (!greeting) return void duplex.destroy()
    const caller = identify(greeting, isOwner)
    if (!(caller instanceof SennitError) && !caller.session) await loginCheck.checkIfDue()
    if (duplex.destroyed) return
    if (greeting.channel === 'rpc') serveClient(duplex, caller)
    else if (greeting.channel === 'uplink') {
      if (caller instanceof SennitError || caller.via !== HUB) duplex.destroy()
      else machines.serveUplink(duplex, greeting.hub)
    }
    // A viewer presses keys unchecked, so only a person may be one.
    else if (caller instanceof SennitError || caller.kind === 'agent') duplex.destroy()
    else if (!(await machines.relayTerminal(duplex, greeting))) {
      await sessions.keepAwakeFor(duplex, greeting.terminal)
      terminals.attach(greeting.terminal, duplex, greeting.typist)
    }
  }

  return (duplex, { isOwner }) => void serve(duplex, isOwner).catch(logFailure('Serving a connection'))
}
