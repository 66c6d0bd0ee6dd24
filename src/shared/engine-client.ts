import { CancellationTokenSource, ResponseError } from 'vscode-jsonrpc'
import { greet, type ByteStream, type Origin } from './connection'
import type { Input, Item, OperationName, Output } from './contract'
import { SennitError } from './errors'
import { FAILURE, MAX_REQUEST_BYTES, rpcOver, type Call, type Failure, type StreamItem } from './rpc'

export interface CallOptions<Name extends OperationName> extends Pick<Call, 'mostCharacters'> {
  /** It may return a promise. The engine holds back further items while many of those are pending. */
  onItem?: (item: Item<Name>) => unknown
  /** Aborting rejects the call with the code `cancelled`. */
  signal?: AbortSignal
}

export interface EngineClient {
  /** Rejects with a `SennitError`, whose code is `engine-unavailable` if the connection is lost. */
  call<Name extends OperationName>(name: Name, input: Input<Name>, options?: CallOptions<Name>): Promise<Output<Name>>
  /** Something the user should know whatever they asked for, such as a mistake in the config. */
  onWarning(listener: (text: string) => void): void
  onClose(listener: () => void): void
  close(): void
}

/** Long enough for replies that arrived just before the stream closed to be parsed and handed out. */
const DRAIN_MS = 50

/** More than the rest of a request takes: its id, its operation's name and the punctuation. */
const ENVELOPE_BYTES = 1000

/** The engine would hang up, which would fail every other call on the connection too. */
function refuseOversize(input: unknown): void {
  if (new TextEncoder().encode(JSON.stringify(input)).length + ENVELOPE_BYTES > MAX_REQUEST_BYTES)
    throw new SennitError('limit', `The input is over the limit of ${MAX_REQUEST_BYTES / 1e6} MB.`, {
      hint: 'Leave long text in a file, and pass on its path.',
    })
}

function toSennitError(error: unknown): SennitError {
  if (error instanceof ResponseError && error.code === FAILURE) {
    const { code, ...details }: Failure = error.data
    return new SennitError(code, error.message, details)
  }
  return new SennitError('engine-unavailable', 'The connection to the engine was lost.', {
    hint: 'Try again; `sennit engine status` shows whether it is running.',
    cause: error,
  })
}

export const engineClient = (stream: ByteStream, token?: string, origin?: Origin): EngineClient =>
  clientOfGreeted(greet(stream, { channel: 'rpc', token, ...origin }))

/** For a stream whose greeting has been dealt with. */
export function clientOfGreeted(stream: ByteStream): EngineClient {
  const rpc = rpcOver(stream)
  const streams = new Map<number, (item: never) => unknown>()
  let nextStream = 0
  let closedHere = false
  /** Nothing more can be sent, though calls stay pending until their last replies have been parsed. */
  let isClosed = false
  rpc.onNotification('item', async ({ item, ...receipt }: StreamItem & { item: never }) => {
    await streams.get(receipt.stream)?.(item)
    if (!isClosed && streams.has(receipt.stream)) await rpc.sendNotification('taken', receipt)
  })
  stream.onClose(() => {
    isClosed = true
    if (!closedHere) setTimeout(() => rpc.dispose(), DRAIN_MS)
  })
  rpc.listen()

  return {
    async call(name, input, { onItem, signal, mostCharacters } = {}) {
      refuseOversize(input)
      const id = nextStream++
      const cancellation = new CancellationTokenSource()
      const cancel = () => isClosed || cancellation.cancel()
      streams.set(id, onItem ?? (() => {}))
      if (signal?.aborted) cancel()
      signal?.addEventListener('abort', cancel)
      try {
        const call: Call = { input, stream: id, confirms: true, mostCharacters }
        return await rpc.sendRequest(name, call, cancellation.token)
      } catch (error) {
        throw toSennitError(error)
      } finally {
        streams.delete(id)
        signal?.removeEventListener('abort', cancel)
      }
    },
    onWarning: (listener) => void rpc.onNotification('warning', ({ text }: { text: string }) => listener(text)),
    onClose: (listener) => stream.onClose(listener),
    close() {
      closedHere = true
      rpc.dispose()
      stream.close()
    },
  }
}
