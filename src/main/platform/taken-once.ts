import type { Database } from './database'
import { records } from './records'

interface Row<T> {
  id: string
  /** When it may be forgotten, in milliseconds. */
  until: number
  value: T
}

/** What has come from another machine, by the key under which its sender may send it again. */
export function takenOnce<T>(db: Database, keptMs: number) {
  const table = records<Row<T>>(db, 'taken_once')
  const prune = db.prepare("DELETE FROM taken_once WHERE data ->> 'until' < ?")
  let puts = 0
  return {
    get: (key: string) => table.get(key)?.value,
    delete: table.delete,
    put(key: string, value: T): void {
      table.put({ id: key, until: Date.now() + keptMs, value })
      if (puts++ % 1000 === 0) prune.run(Date.now())
    },
  }
}
