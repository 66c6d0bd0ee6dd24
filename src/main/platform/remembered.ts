import type { Database } from './database'
import { records, recordTable } from './records'

export const rememberedSchema = recordTable('remembered')

/** One value that outlasts a restart, such as the HTTP port. */
export function remembered<T>(db: Database, id: string): { get(): T | undefined; set(value: T): void } {
  const table = records<{ id: string; value: T }>(db, 'remembered')
  return { get: () => table.get(id)?.value, set: (value) => table.put({ id, value }) }
}
