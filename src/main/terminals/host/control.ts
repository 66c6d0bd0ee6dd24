import { CancellationTokenSource, ResponseError, type CancellationToken } from 'vscode-jsonrpc/node'
import { z } from 'zod'
import type { ByteStream } from '../../../shared/connection'
import { SennitError } from '../../../shared/errors'
import { FAILURE, rpcOver, type Failure } from '../../../shared/rpc'
import { PROTOCOL_VERSION, requests, type Params } from '../protocol'
import { follow } from './follow'
import type { TerminalTable } from './terminal-table'

export interface ControlEvents {
  onHello(): void
  /** The engine went without saying so, and no other has taken its place. */
  onLost(engine: Params<'hello'>): void
  onShutDown(): void
}

/** The engine that said hello last, and has not left. */
let current: Params<'hello'> | undefined

/** Serves one engine's requests. */
export function serveControl(stream: ByteStream, table: TerminalTable, events: ControlEvents): void {
  const rpc = rpcOver(stream)
  const follows = new Set<CancellationTokenSource>()
  let engine: Params<'hello'> | undefined
  let open = true
  const notify = (method: string, params: object) => void (open && rpc.sendNotification(method, params))

  function handle<T>(method: string, schema: z.ZodType<T>, run: (params: T, token: CancellationToken) => unknown) {
    rpc.onRequest(method, async (params: unknown, token: CancellationToken) => {
      try {
        const parsed = schema.safeParse(params)
        if (!parsed.success) throw new SennitError('invalid-input', z.prettifyError(parsed.error))
        return (await run(parsed.data, token)) ?? null
      } catch (error) {
        if (!(error instanceof SennitError)) throw error
        throw new ResponseError<Failure>(FAILURE, error.message, { code: error.code, hint: error.hint })
      }
    })
  }

  handle('hello', requests.hello, (hello) => {
    if (hello.version < PROTOCOL_VERSION) {
      throw new SennitError('version-mismatch', 'A newer Sennit is running the terminals.', {
        hint: 'Use that one, or run `sennit engine stop` with it first.',
      })
    }
    current = engine = hello
    table.enginePid = hello.pid
    table.onChange = (state) => notify('change', structuredClone(state))
    events.onHello()
    return { version: PROTOCOL_VERSION, pid: process.pid }
  })
  handle('spawn', requests.spawn, (request) => table.spawn(request))
  handle('write', requests.write, ({ id, data, asPerson }) => table.write(id, data, asPerson ? 'viewer' : 'engine'))
  handle('stop', requests.stop, ({ id }) => table.stop(id))
  handle('remove', requests.remove, ({ id }) => table.remove(id))
  handle('list', requests.list, () => table.list())
  handle('read', requests.read, (reading) => table.open(reading.id).read(reading))
  handle('follow', requests.follow, async (reading, token) => {
    // It ends when the engine cancels it, and also when the engine goes.
    const source = new CancellationTokenSource()
    const cancelling = token.onCancellationRequested(() => source.cancel())
    follows.add(source)
    try {
      await follow(table.open(reading.id), reading, source.token, (text) =>
        notify('text', { stream: reading.stream, text }),
      )
    } finally {
      follows.delete(source)
      cancelling.dispose()
    }
  })
  handle('release', requests.release, () => {
    if (current === engine) current = undefined
    stream.close()
  })
  handle('shutDown', requests.shutDown, () => {
    current = undefined
    events.onShutDown()
  })

  stream.onClose(() => {
    open = false
    for (const source of follows) source.cancel()
    rpc.dispose()
    if (engine && current === engine) events.onLost(engine)
  })
  rpc.listen()
}
