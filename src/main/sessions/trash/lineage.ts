import type { Database } from '../../platform/database'
import { records } from '../../platform/records'
import type { Elsewhere } from '../elsewhere'
import type { SessionStore } from '../store'

/**
 * A session's `parent` is always its nearest ancestor that is not deleted, so that one keeps control of it. Who
 * really started it is kept here, so that deletes and restores in any order give the same tree.
 */
export function createLineage(db: Database, store: SessionStore, elsewhere: Elsewhere) {
  const origins = records<{ id: string; parent: string | null }>(db, 'session_origins')
  const startedBy = origins.where("data ->> 'parent' = ?")

  function nearestAbove(id: string): string | null {
    const parent = origins.get(id)?.parent ?? null
    return parent === null || (store.byId(parent) ?? elsewhere.byId(parent)) ? parent : nearestAbove(parent)
  }

  /** Another machine could report a circle of parents, which must never be stored. */
  const descendsFrom = (id: string | null, ancestor: string): boolean =>
    id !== null && (id === ancestor || descendsFrom(origins.get(id)?.parent ?? null, ancestor))

  /** Call it after a session was removed or added again. */
  function reattach(id: string): void {
    for (const { id: child } of startedBy(id)) {
      if (store.byId(child)) store.update(child, (session) => ({ ...session, parent: nearestAbove(child) }))
      else reattach(child)
    }
  }

  return {
    reattach,
    nearestAbove,

    /** Call it before a session is removed. */
    remember(id: string): void {
      const [own, children] = [store.byId(id), store.childrenOf(id)]
      // Of another machine's sessions, only those with children here matter.
      const session = own ?? (children.length > 0 ? elsewhere.byId(id) : undefined)
      for (const { id: each, parent } of [session ?? [], children].flat())
        if (!origins.get(each)) origins.put({ id: each, parent: descendsFrom(parent, each) ? null : parent })
    },

    /** For a parent that has moved to another machine, and so has a new id. */
    handOver(from: string, to: string): void {
      for (const { id } of store.childrenOf(from)) if (!origins.get(id)) origins.put({ id, parent: from })
      for (const child of startedBy(from)) origins.put({ ...child, parent: to })
      reattach(to)
    },

    erase(id: string): void {
      const parent = origins.get(id)?.parent ?? null
      for (const child of startedBy(id)) origins.put({ ...child, parent })
      origins.delete(id)
    },
  }
}
