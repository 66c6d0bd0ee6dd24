import type { Database } from '../platform/database'

/** Bounds how long the first write of a flood waits. */
const MOST_IN_A_GROUP = 500

/** Writes that arrive back to back share one transaction, and so one wait for the disk. A lone one waits for nothing. */
export function groupCommit(db: Database): <T>(write: () => T) => Promise<T> {
  let group: { run(): () => void; reject(error: unknown): void }[] = []

  function commitWhenQuiet(seen: number): void {
    if (group.length > seen && group.length < MOST_IN_A_GROUP) return void setImmediate(commitWhenQuiet, group.length)
    const writes = group
    group = []
    try {
      for (const resolve of db.transaction(() => writes.map((write) => write.run()))()) resolve()
    } catch (error) {
      for (const write of writes) write.reject(error)
    }
  }

  return (write) =>
    new Promise((resolve, reject) => {
      const run = () => {
        const result = write()
        return () => resolve(result)
      }
      if (group.push({ run, reject }) === 1) setImmediate(commitWhenQuiet, 0)
    })
}
