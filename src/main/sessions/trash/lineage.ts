import type { Database } from '../../platform/database'
import { records } from '../../platform/records'
import type { SessionStore } from '../store'

/**
 * A session's `parent` is always its nearest ancestor that is not deleted, so that one keeps control of it. Who
 * really started it is kept here, so that deletes and restores in any order give the same tree.
 */
export function createLineage(db: Database, store: SessionStore) {
  const origins = records<{ id: string; parent: string | null }>(db, 'session_origins')

  function nearestAbove(id: string): string | null {
    const parent = origins.get(id)?.parent ?? null
    return parent === null || store.byId(parent) ? parent : nearestAbove(parent)
  }

  return {
    nearestAbove,

    /** Call it before a session is removed. */
    remember(id: string): void {
      for (const { id: each, parent } of [store.get(id), ...store.childrenOf(id)])
        if (!origins.get(each)) origins.put({ id: each, parent })
    },

    /** Call it after one was removed or added again. */
    reattach(): void {
      for (const { id } of origins.all())
        if (store.byId(id)) store.update(id, (session) => ({ ...session, parent: nearestAbove(id) }))
    },

    erase(id: string): void {
      const parent = origins.get(id)?.parent ?? null
      for (const child of origins.all()) if (child.parent === id) origins.put({ ...child, parent })
      origins.delete(id)
    },
  }
}
