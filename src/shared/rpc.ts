import {
  createMessageConnection,
  ReadableStreamMessageReader,
  WriteableStreamMessageWriter,
  type Disposable,
  type MessageConnection,
} from 'vscode-jsonrpc'
import type { ByteStream } from './connection'
import type { ErrorCode, ErrorDetails } from './errors'

/** The parameters of every request; its method is the operation's name. */
export interface Call {
  input: unknown
  /** Names the `item` notifications that belong to this call. */
  stream?: number
  /** The caller confirms each item with a `taken` notification, and the engine sends only so far ahead of those. */
  confirms?: boolean
  /** The caller will show no more of the output than this, so the rest must not count as read. */
  mostCharacters?: number
}

/** The parameters of an `item` notification. Those of `taken` are the same, without the item. */
export interface StreamItem {
  stream: number
  item: unknown
  /** The length of the item as JSON. */
  size: number
}

/** The `data` of a failed call. */
export interface Failure extends ErrorDetails {
  code: ErrorCode
}

/** The JSON-RPC error code under which a `Failure` travels. */
export const FAILURE = 1

/** For one request, on any transport. The largest input, a stored value in base64, fits. */
export const MAX_REQUEST_BYTES = 16_000_000
export const REQUEST_LENGTH_RULE = `A request needs a Content-Length within the limit of ${MAX_REQUEST_BYTES / 1e6} MB.`

/** The stream owns its listeners, and drops them when it closes. */
const ownedByStream: Disposable = { dispose() {} }

/** JSON-RPC over a byte stream. The entry point must have imported `vscode-jsonrpc/node` or `/browser`. */
export function rpcOver(stream: ByteStream): MessageConnection {
  const onClose = (listener: () => void) => (stream.onClose(listener), ownedByStream)
  const events = { onClose, onError: () => ownedByStream, onEnd: () => ownedByStream }
  const reader = new ReadableStreamMessageReader({
    ...events,
    onData: (listener) => (stream.onData(listener), ownedByStream),
  })
  // Its default warns about a half-received message every ten seconds, for ever.
  reader.partialMessageTimeout = 0
  const writer = new WriteableStreamMessageWriter({
    ...events,
    write: async (data: Uint8Array | string) =>
      stream.write(typeof data === 'string' ? new TextEncoder().encode(data) : data),
    end: () => stream.close(),
  })
  return createMessageConnection(reader, writer)
}
