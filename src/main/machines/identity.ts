import type { Database } from '../platform/database'
import { newId } from '../platform/ids'
import { remembered } from '../platform/remembered'

/** Tells this engine from every other, whatever their machines are called. */
export function engineId(db: Database): string {
  const saved = remembered<string>(db, 'engine-id')
  if (!saved.get()) saved.set(newId())
  return saved.get() ?? ''
}

/** The hub that has added this machine, if one has, and the name that it gave it. */
export const ownHub = (db: Database, which: 'hub' | 'former-hub' = 'hub') =>
  remembered<{ id: string; name: string } | null>(db, which)
