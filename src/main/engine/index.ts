import { once } from 'node:events'
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { SennitError } from '../../shared/errors'
import { checkAgents } from '../agents/check-config'
import { takeLock } from '../platform/database'
import { closeInheritedTerminals } from '../platform/detached'
import type { StartOutcome } from '../platform/engine-socket'
import { installationAt } from '../platform/installation'
import { ignoreUnwritableLog, logFailure } from '../platform/log'
import { privateFolder, refuseLongHome, sennitPaths } from '../platform/paths'
import { createPlatform } from '../platform/platform'
import { replaceFile } from '../platform/replace-file'
import { watchFolder } from '../platform/watch/folder'
import { serveCalls } from './calls'
import { writeCliShim } from './cli-shim'
import { connectionServer } from './connections'
import { createOperationRunner } from './run-operation'
import { httpServer } from './http'
import { listenOnLoopback } from './http-port'
import { openState } from './open-state'
import { createLifetime } from '../platform/lifetime'
import { createReserve } from './reserve'
import { removeOldRuntimes } from './runtimes'
import { createServices } from './services'
import { asStorageFault } from './storage-faults'
import { createTokens } from './tokens'
import { checkTriggers } from '../triggers/checks'

/** For the reply to `engine.stop` to be written. On a busy machine one long timer could fire before it is. */
const TURNS_BEFORE_EXIT = 20

const paths = sennitPaths()

async function start(): Promise<StartOutcome> {
  refuseLongHome(paths.home)
  mkdirSync(paths.home, { recursive: true })
  chmodSync(paths.home, 0o700)
  const reserve = createReserve(paths.home)
  reserve.spendIfFull()
  const lock = takeLock(join(privateFolder(paths.run), 'engine.lock'))
  if (!lock) return { outcome: 'busy' }

  const { db, notice } = openState(paths.database)
  process.on('uncaughtException', (error) => {
    logFailure('Uncaught exception')(error)
    // The next engine could do no better, and this one can still say what is wrong.
    if (!asStorageFault(error, paths, db)) process.exit(1)
  })
  const lifetime = createLifetime()
  const platform = lifetime.own(createPlatform(paths, installationAt(__dirname), db, [checkAgents, checkTriggers]))
  writeCliShim(platform)
  replaceFile(paths.engineBuild, readFileSync(platform.installation.build), { flush: false })
  const { server, origin } = await listenOnLoopback(db)
  const sockets = [
    { path: paths.tokenSocket, isOwner: false, listener: createServer() },
    { path: paths.engineSocket, isOwner: true, listener: createServer() },
  ]
  privateFolder(dirname(paths.tokenSocket))

  function exitAfter(turns: number): void {
    if (turns > 0) return void setTimeout(exitAfter, 1, turns - 1)
    lifetime[Symbol.dispose]()
    db.close()
    // Naming the lock here also keeps it from being collected, which would release it.
    lock?.close()
    process.exit(0)
  }

  function exit(): void {
    for (const { listener } of sockets) listener.close()
    exitAfter(TURNS_BEFORE_EXIT)
  }

  const serving = createServices(platform, origin, lifetime).then((services) => {
    if (notice) services.messages.notify('user', notice)
    const tokens = createTokens(services, lifetime)
    const runOperation = createOperationRunner(services, { tokens, reserve, lifetime, exit })
    const serveConnection = connectionServer(services, tokens, runOperation)
    services.machines.start({ run: runOperation, serve: (duplex, caller) => serveCalls(duplex, caller, runOperation) })
    process.once('SIGTERM', () => void services.terminals.release().finally(exit))
    return { serveConnection, http: httpServer(services, tokens, serveConnection, runOperation) }
  })
  // Running agents call as soon as the port is open, and wait here until the engine has caught up.
  server.on('request', (request, response) => void serving.then(({ http }) => http.request(request, response)))
  server.on('upgrade', (request, socket, head) => void serving.then(({ http }) => http.upgrade(request, socket, head)))
  const { serveConnection } = await serving

  for (const { path, isOwner, listener } of sockets) {
    rmSync(path, { force: true })
    listener.on('connection', (socket) => serveConnection(socket, { isOwner }))
    await once(listener.listen(path), 'listening')
  }
  // With its home deleted nobody could reach it again, and it holds a lock that keeps nobody out.
  lifetime.defer(watchFolder(paths.run, () => existsSync(lock.name) || process.exit(0)).close)
  reserve.keep()
  removeOldRuntimes(platform).catch(logFailure('Removing older versions'))
  return { outcome: 'ready' }
}

function failed(cause: unknown): StartOutcome {
  logFailure('Starting')(cause)
  const error = asStorageFault(cause, paths) ?? cause
  if (error instanceof SennitError) return { outcome: 'failed', message: error.message, hint: error.hint }
  return { outcome: 'failed', message: `The engine could not start: ${String(error)}` }
}

function announce(result: StartOutcome): void {
  const finish = () => result.outcome === 'ready' || process.exit(result.outcome === 'busy' ? 0 : 1)
  if (process.send && process.connected) process.send(result, finish)
  else finish()
}

closeInheritedTerminals()
ignoreUnwritableLog()
// One failed background task is no reason to drop every client.
process.on('unhandledRejection', logFailure('Unhandled rejection'))
void start().catch(failed).then(announce)
