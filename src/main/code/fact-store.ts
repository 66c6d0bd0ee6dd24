import { rmSync, statSync } from 'node:fs'
import { deflateSync, inflateSync } from 'node:zlib'
import Sqlite from 'better-sqlite3'
import type { Facts } from './facts'

/** Every saved version of a file adds a row. Starting afresh past this is simpler than tracking which are in use. */
const MAX_BYTES = 256 * 1024 * 1024

/**
 * Facts by the hash of their content. The file only saves time, so any failure discards it and the work goes on without.
 * Rows are compressed, which also gives each a checksum.
 */
export function openFactStore(path: string) {
  let db: Sqlite.Database | undefined
  const added = new Map<string, Facts>()

  function discard(): void {
    db?.close()
    db = undefined
    for (const file of [path, `${path}-journal`]) rmSync(file, { force: true, recursive: true })
  }

  function attempt<Result>(work: (open: Sqlite.Database) => Result): Result | undefined {
    try {
      if (!db) {
        db = new Sqlite(path)
        db.exec(
          'PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS facts (hash TEXT PRIMARY KEY, body BLOB NOT NULL)',
        )
      }
      return work(db)
    } catch {
      discard()
      return undefined
    }
  }

  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) discard()

  return {
    get: (hash: string) =>
      attempt((open): Facts | undefined => {
        const row = open.prepare<[string], { body: Buffer }>('SELECT body FROM facts WHERE hash = ?').get(hash)
        return row && JSON.parse(inflateSync(row.body).toString())
      }),
    add: (hash: string, facts: Facts) => void added.set(hash, facts),
    close(): void {
      attempt((open) => {
        const insert = open.prepare('INSERT OR REPLACE INTO facts VALUES (?, ?)')
        open.transaction(() =>
          added.forEach((facts, hash) => insert.run(hash, deflateSync(JSON.stringify(facts), { level: 1 }))),
        )()
      })
      db?.close()
    },
  }
}
