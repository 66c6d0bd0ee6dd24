import { once } from 'node:events'
import { keyedQueue } from '../platform/keyed-queue'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import type { Elsewhere } from '../sessions/elsewhere'
import { PORTS_PER_WORKTREE } from '../worktrees/setup/ports'
import type { Setup } from '../worktrees/setup/setup'
import type { Hub } from './hub'
import type { Replica } from './replica'

export type PortNeeds = Pick<Platform, 'events'> & { setup: Setup; elsewhere: Elsewhere }

/**
 * While a worktree on another machine has a run tab, its ten ports are also this machine's, under the same numbers if those
 * are free. Returns the function that brings one worktree's in line.
 */
export function forwardRunPorts(
  { events, setup, elsewhere }: PortNeeds,
  hub: Hub,
  replica: Replica,
  lifetime: Lifetime,
) {
  const forwards = new Map<string, AbortController>()
  const inOrder = keyedQueue()

  const follow = (worktreeId: string) =>
    inOrder(worktreeId, async () => {
      const { machine, port } = elsewhere.worktrees.get(worktreeId) ?? {}
      const tunnel = hub
        .all()
        .find(({ shown }) => shown().name === machine)
        ?.tunnel()
      const isRun = elsewhere.inWorktree(worktreeId).some(({ tabs }) => tabs.some(({ kind }) => kind === 'run'))
      if (!tunnel || !port || !isRun) return forwards.get(worktreeId)?.abort()
      if (forwards.get(worktreeId)?.signal.aborted === false) return
      const stop = new AbortController()
      const stopped = Promise.race([once(stop.signal, 'abort'), tunnel.ended])
      forwards.set(worktreeId, stop)
      await new Promise<void>((resolve, reject) => {
        async function forward(first: number): Promise<void> {
          const pairs = Array.from({ length: PORTS_PER_WORKTREE }, (_, step): [number, number] => [
            first + step,
            (port ?? 0) + step,
          ])
          const cancel = await tunnel?.forwardPorts(pairs)
          resolve(replica.showForwardedPort(worktreeId, first))
          await stopped
          stop.abort()
          replica.showForwardedPort(worktreeId, null)
          await cancel?.()
        }
        setup.withPorts(forward, port).catch((error: unknown) => (stop.abort(), reject(error)))
      })
    })

  const followSoon = (worktreeId: string) => void follow(worktreeId).catch(logFailure('Forwarding ports'))
  events
    .including(() => true)
    .on((event) => {
      if (event.on && 'session' in event && (event.session.tabs.length > 0 || forwards.has(event.session.worktreeId)))
        followSoon(event.session.worktreeId)
      if (event.type === 'worktree:removed') forwards.get(event.worktree.id)?.abort()
    }, lifetime)
  events.onLocal(
    'peer:connected',
    () => elsewhere.all().forEach(({ tabs, worktreeId }) => tabs.length > 0 && followSoon(worktreeId)),
    lifetime,
  )
  return follow
}
