import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import { hasCode } from '../../shared/errors'
import type { Database } from '../platform/database'
import { remembered } from '../platform/remembered'

/** Listens on loopback, on the same port as last time if it is free, because running agents hold that number. */
export async function listenOnLoopback(db: Database): Promise<{ server: Server; origin: string }> {
  const saved = remembered<number>(db, 'http-port')
  const server = createServer()
  const listen = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening')
  await listen(saved.get() ?? 0).catch((error: unknown) => {
    if (!hasCode(error, 'EADDRINUSE')) throw error
    return listen(0)
  })
  const address = server.address()
  const port = typeof address === 'object' && address ? address.port : 0
  if (port !== saved.get()) saved.set(port)
  return { server, origin: `http://127.0.0.1:${port}` }
}
