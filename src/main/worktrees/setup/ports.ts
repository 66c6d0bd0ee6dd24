import { createServer } from 'node:net'
import pLimit from 'p-limit'
import { hasCode, SennitError } from '../../../shared/errors'
import type { Lifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import { remembered } from '../../platform/remembered'
import type { Worktrees } from '../worktrees'

export const PORTS_PER_WORKTREE = 10
/** The range lies above the defaults of development servers, and below what systems hand to outgoing connections. */
const FIRST_PORT = 21_000
const LAST_PORT = 31_999
const PORTS = LAST_PORT + 1 - FIRST_PORT
/** macOS lets a listener on one of these share its port with a listener on another. */
const HOSTS = ['127.0.0.1', '::1', undefined]

function isInUse(port: number, host: string | undefined): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy())
    // Any other error means that the machine has no such address.
    server.on('error', (error) => resolve(hasCode(error, 'EADDRINUSE', 'EACCES')))
    server.listen({ port, host }, () => server.close(() => resolve(false)))
  })
}

async function isBlockFree(first: number): Promise<boolean> {
  for (let port = first; port < first + PORTS_PER_WORKTREE; port++) {
    for (const host of HOSTS) if (await isInUse(port, host)) return false
  }
  return true
}

export function portKeeper(
  { db, events, worktrees }: Pick<Platform, 'db' | 'events'> & { worktrees: Pick<Worktrees, 'all' | 'get' | 'update'> },
  lifetime: Lifetime,
) {
  const oneAtATime = pLimit(1)
  const ownStart = remembered<number>(db, 'first-port')

  /** The ports of checkouts that are no worktree of a session. */
  const borrowed = new Set<number>()

  async function findFree(id: string | null, preferred: number | null): Promise<number> {
    const taken = new Set([...borrowed, ...worktrees.all().flatMap((other) => (other.id === id ? [] : [other.port]))])
    const isFree = async (port: number) => !taken.has(port) && (await isBlockFree(port))
    if (preferred !== null && (await isFree(preferred))) return preferred
    const skipped = (ownStart.get() ?? FIRST_PORT) - FIRST_PORT
    for (let step = 0; step < PORTS; step += PORTS_PER_WORKTREE) {
      const port = FIRST_PORT + ((skipped + step) % PORTS)
      if (await isFree(port)) return port
    }
    throw new SennitError('limit', `No ten ports in a row are free from ${FIRST_PORT} to ${LAST_PORT}.`, {
      hint: 'Delete worktrees you no longer need.',
    })
  }

  async function reserve(id: string, preferred: number | null): Promise<number> {
    const port = await findFree(id, preferred)
    if (port !== preferred) worktrees.update(id, { port })
    return port
  }

  // A new worktree that already has ports is back from the trash, and they may have been given away meanwhile.
  events.on((event) => {
    if (event.type !== 'worktree:created' || event.worktree.port === null) return
    oneAtATime(reserve, event.worktree.id, event.worktree.port).catch(logFailure('Checking ports'))
  }, lifetime)

  return {
    /** The first of a worktree's ports. They are reserved if it has none. */
    portOf: (id: string): Promise<number> => oneAtATime(() => worktrees.get(id).port ?? reserve(id, null)),

    /** Each machine begins at another thousand, so that the hub can forward its ports under the same numbers. */
    startPortsAt: (machineNumber: number) => ownStart.set(FIRST_PORT + 1000 * (1 + (machineNumber % 10))),

    /** Runs `work` with ten ports that nothing else is given meanwhile. */
    async withPorts<T>(this: void, work: (first: number) => Promise<T>, preferred: number | null = null): Promise<T> {
      const port = await oneAtATime(() => findFree(null, preferred).then((free) => (borrowed.add(free), free)))
      return work(port).finally(() => borrowed.delete(port))
    },
  }
}
