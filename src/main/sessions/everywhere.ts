import { setTimeout as delay } from 'node:timers/promises'
import { SennitError } from '../../shared/errors'
import { fullNameOf, HUB, LOCAL } from '../../shared/machine'
import type { Session } from '../../shared/session'
import { didYouMean } from '../platform/nearest'
import type { Elsewhere } from './elsewhere'
import { publicPart, type SessionRecord } from './record'
import type { SessionStore } from './store'

const [NEWS_TRIES, NEWS_POLL_MS] = [400, 20]

export type Directory = ReturnType<typeof sessionDirectory>

const shown = (record: SessionRecord | undefined) => record && publicPart(record)

/** Looks sessions up on this machine and on the others, of which it sees those that are `isInView`. */
export function sessionDirectory(
  store: SessionStore,
  elsewhere: Elsewhere,
  isInView: (foreign: Session) => boolean = () => true,
) {
  const both = (own: SessionRecord[], foreign: Session[]) => [...own.map(publicPart), ...foreign.filter(isInView)]
  const byId = (id: string): Session | undefined =>
    shown(store.byId(id)) ?? both([], [elsewhere.byId(id) ?? []].flat())[0]
  const childrenOf = (id: string) => both(store.childrenOf(id), elsewhere.childrenOf(id))

  /** A name is unique only on its machine, so `auth@box` says which is meant. */
  function matching(reference: string): Session[] {
    const [name = '', machine] = reference.toLowerCase().split('@')
    const named = both([store.find(name) ?? []].flat(), elsewhere.named(name))
    if (machine !== undefined) return named.filter((each) => (each.machine ?? LOCAL).toLowerCase() === machine)
    return named.length > 0 ? named : [byId(reference) ?? []].flat()
  }

  function all(): Session[] {
    const foreign = elsewhere.all()
    const sessions = both(store.all(), foreign)
    return foreign.length > 0 ? sessions.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt)) : sessions
  }

  /** Fails if the name is that of several. */
  function only(reference: string): Session | undefined {
    const [first, ...others] = matching(reference)
    if (!first || others.length === 0) return first
    throw new SennitError('conflict', `Several machines have a session called "${reference}".`, {
      hint: `Say which: ${[first, ...others].map(fullNameOf).join(' or ')}.`,
    })
  }

  return {
    all,
    byId,
    childrenOf,
    only,
    /** By name or id. Of several with one name, this machine's comes first. */
    find: (reference: string): Session | undefined => matching(reference)[0],
    inWorktree: (worktreeId: string) => both(store.inWorktree(worktreeId), elsewhere.inWorktree(worktreeId)),

    get(this: void, reference: string): Session {
      const session = only(reference)
      if (session) return session
      const names = all().map(({ name }) => name)
      throw new SennitError('not-found', `There is no session called "${reference}".`, {
        hint: didYouMean(reference, names, 'See `sennit list`.'),
      })
    },

    /** For a session that another machine has named, whose news may be a moment behind on the other connection. */
    async onceKnown(id: string): Promise<Session> {
      for (let tries = 0; tries < NEWS_TRIES && !byId(id); tries++) await delay(NEWS_POLL_MS)
      const session = byId(id)
      if (session) return session
      throw new SennitError('not-found', `There is no session with the id ${id}.`)
    },

    // Another machine could report a circle of parents, so both of these visit a session once.
    /** Each child, followed by its own descendants. */
    descendantsOf(id: string): Session[] {
      const seen = new Set([id])
      const below = (parent: string): Session[] =>
        childrenOf(parent).flatMap((child) =>
          seen.has(child.id) ? [] : (seen.add(child.id), [child, ...below(child.id)]),
        )
      return below(id)
    },
    /** A session's parent, that one's parent, and so on. */
    ancestorsOf(this: void, session: Pick<Session, 'parent'>): Session[] {
      const found = new Map<string, Session>()
      for (let next = byId(session.parent ?? ''); next && !found.has(next.id); next = byId(next.parent ?? ''))
        found.set(next.id, next)
      return [...found.values()]
    },

    /**
     * A calling session, with the rights that it has on this machine. Only the hub is believed about those. An agent
     * that may do anything in a throw-away machine must not start one here that does not ask.
     */
    asCaller(id: string | null): Session | undefined {
      const session = byId(id ?? '')
      if (!session?.machine || session.machine === HUB) return session
      return { ...session, agent: '', permissions: session.permissions === 'plan' ? 'plan' : 'ask' }
    },
  }
}
