import { EventEmitter, once } from 'node:events'
import type { Duplex } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import pLimit from 'p-limit'
import { ResponseError } from 'vscode-jsonrpc/node'
import { z } from 'zod'
import { SennitError } from '../../shared/errors'
import { FAILURE, REQUEST_LENGTH_RULE, rpcOver, type Call, type Failure } from '../../shared/rpc'
import type { Caller } from '../platform/handlers'
import { byteStream, drained } from '../platform/sockets'
import { boundedRequests } from './bounded-requests'
import type { RunOperation } from './run-operation'

/** How far a stream may run ahead of what its caller has confirmed, in characters of JSON. */
const MAX_UNCONFIRMED = 1_000_000
/** More than the largest reply, which is a stored value of 50 MB in base64. */
const MAX_UNREAD_BYTES = 100_000_000

const callSchema: z.ZodType<Call> = z.object({
  input: z.unknown(),
  stream: z.number().optional(),
  confirms: z.boolean().optional(),
  mostCharacters: z.number().optional(),
})
const receiptSchema = z.object({ stream: z.number(), size: z.number() })

/**
 * Counts what a caller has been sent and has not dealt with yet. A full socket would not show that, since a browser,
 * Electron's bridge and a command with a blocked stdout all go on reading and keep what they read in memory.
 */
function createPace(signal: AbortSignal) {
  const confirmations = new EventEmitter().setMaxListeners(0)
  let unconfirmed = 0
  return {
    /** Resolves once there is room for another item, or the call is over. */
    async sent(size: number): Promise<void> {
      unconfirmed += size
      const isFull = () => unconfirmed > MAX_UNCONFIRMED && !signal.aborted
      while (isFull()) await once(confirmations, 'taken', { signal }).catch(() => {})
    },
    taken(size: number): void {
      unconfirmed -= size
      confirmations.emit('taken')
    },
  }
}

/** Serves one client's calls, at the pace at which it reads the results. Returns a way to warn that client. */
export function serveCalls(duplex: Duplex, caller: Caller | SennitError, runOperation: RunOperation) {
  const bytes = byteStream(duplex)
  const hangUp = () => bytes.close()
  const rpc = rpcOver({
    ...boundedRequests(bytes, () => void warn(REQUEST_LENGTH_RULE).then(hangUp, hangUp)),
    // Calls that were already under way when the client stopped reading still reply, and may do so at length.
    write: (data) => (duplex.writableLength > MAX_UNREAD_BYTES ? duplex.destroy() : bytes.write(data)),
  })
  const warn = (text: string): Promise<void> => rpc.sendNotification('warning', { text })
  const calls = new Set<AbortController>()
  const paces = new Map<number | undefined, ReturnType<typeof createPace>>()
  const admissions = pLimit(1)

  /** While replies are unread, no call starts and no more are read. */
  async function admit(): Promise<void> {
    if (duplex.writableNeedDrain) await drained(duplex.pause())
    if (admissions.pendingCount === 0) duplex.resume()
    // This gives the call before this one the time to write its reply.
    else await nextTurn()
  }

  async function run(name: string, params: unknown, signal: AbortSignal): Promise<unknown> {
    if (caller instanceof SennitError) throw caller
    const { input, stream, confirms, mostCharacters } = callSchema.parse(params)
    await admissions(admit)
    if (confirms) paces.set(stream, createPace(signal))
    const send = async (item: unknown) => {
      if (!duplex.writable) return
      const size = JSON.stringify(item).length
      await Promise.all([paces.get(stream)?.sent(size), rpc.sendNotification('item', { stream, item, size })])
      await drained(duplex)
    }
    return runOperation(name, input, {
      caller,
      signal,
      mostCharacters,
      send,
      warn: (text) => void warn(text).catch(() => null),
    }).finally(() => paces.delete(stream))
  }

  rpc.onNotification('taken', (params: unknown) => {
    const { stream, size } = receiptSchema.parse(params)
    paces.get(stream)?.taken(size)
  })
  rpc.onRequest(async (name, params, cancellation) => {
    const call = new AbortController()
    calls.add(call)
    cancellation.onCancellationRequested(() => call.abort())
    try {
      return await run(name, params, call.signal)
    } catch (error) {
      if (!(error instanceof SennitError)) throw error
      const { message, code, hint, windowHint, field } = error
      return new ResponseError<Failure>(FAILURE, message, { code, hint, windowHint, field })
    } finally {
      calls.delete(call)
    }
  })
  duplex.once('close', () => {
    for (const call of calls) call.abort()
    admissions.clearQueue()
    rpc.dispose()
  })
  rpc.listen()
  return { warn }
}
