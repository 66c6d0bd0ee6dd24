import { isDeepStrictEqual } from 'node:util'
import { SennitError } from '../../shared/errors'
import { folded } from '../documents/keys'
import { didYouMean } from '../platform/nearest'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { publicPart, type SessionRecord } from './record'

export type SessionStore = ReturnType<typeof createSessionStore>

/** A result is unread from when it comes. Its reply may come just after the status. */
function withUnread(before: SessionRecord, after: SessionRecord): SessionRecord {
  const isNew = after.finished && (!before.finished || after.inner.fullReply !== before.inner.fullReply)
  return isNew ? { ...after, unread: true } : after
}

export function createSessionStore({ db, events }: Pick<Platform, 'db' | 'events'>) {
  const table = records<SessionRecord>(db, 'sessions')
  const byName = table.where('name = ?')
  const byToken = table.where('token = ?')
  const childrenOf = table.where('parent = ?')
  const descendantsOf = (id: string): SessionRecord[] =>
    childrenOf(id).flatMap((child) => [child, ...descendantsOf(child.id)])
  // SQLite knows letter case only in ASCII, and an accent can be typed in two ways.
  const byForeignName = (name: string) =>
    /\P{ASCII}/u.test(name) ? table.all().find((session) => folded(session.name) === folded(name)) : undefined
  const find = (reference: string) => byName(reference)[0] ?? table.get(reference) ?? byForeignName(reference)

  function get(reference: string): SessionRecord {
    const session = find(reference)
    if (session) return session
    const names = table.all().map(({ name }) => name)
    throw new SennitError('not-found', `There is no session called "${reference}".`, {
      hint: didYouMean(reference, names, 'See `sennit list`.'),
    })
  }

  return {
    all: () => table.all(),
    byId: (id: string) => table.get(id),
    inWorktree: table.where('worktreeId = ?'),
    childrenOf,
    /** Each child, followed by its own descendants. */
    descendantsOf,
    withToken: (token: string) => byToken(token)[0],
    /** By name or id. */
    find,
    get,

    add: (session: SessionRecord) =>
      events.commit({ type: 'session:created', session: publicPart(session) }, () => table.put(session)),

    remove: (session: SessionRecord) =>
      events.commit({ type: 'session:deleted', session: publicPart(session) }, () => table.delete(session.id)),

    /** Saves what `change` returns, with an event if clients can see a difference. */
    update(id: string, change: (session: SessionRecord) => SessionRecord): SessionRecord {
      const before = table.get(id) ?? get(id)
      const changed = withUnread(before, change(before))
      if (isDeepStrictEqual(before, changed)) return before
      const hasMoved = changed.status !== before.status || changed.attention?.id !== before.attention?.id
      const after = hasMoved ? { ...changed, changedAt: new Date().toISOString() } : changed
      const session = publicPart(after)
      const type = after.status === before.status ? 'session:updated' : (`session:${after.status}` as const)
      if (isDeepStrictEqual(publicPart(before), session)) table.put(after)
      else events.commit({ type, session }, () => table.put(after))
      return after
    },
  }
}
