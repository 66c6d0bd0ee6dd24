import { createReadStream, rmSync } from 'node:fs'
import { appendFile, open, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Handlers } from './handlers'
import { newId } from './ids'
import { privateFolder, type Paths } from './paths'
import type { Peer } from './peers'

/** Calls share their connection with a transfer, and wait behind at most one piece of it. */
const PIECE_BYTES = 384 * 1024

export type Transfers = ReturnType<typeof createTransfers>

/** Files on their way between machines. Each has an id, by which a later call names it. */
export function createTransfers(paths: Paths) {
  rmSync(paths.transfers, { recursive: true, force: true })
  const pathOf = (id: string) => join(privateFolder(paths.transfers), id)
  const remove = (id: string | null | undefined) => id && rm(pathOf(id), { recursive: true, force: true })
  const piecesOf = (id: string): AsyncIterable<Buffer> => createReadStream(pathOf(id), { highWaterMark: PIECE_BYTES })

  return {
    pathOf,

    /** Gives `work` ids for as many files as it needs, and removes those afterwards. */
    async using<T>(work: (own: (id?: string | null) => string) => Promise<T>): Promise<T> {
      const ids: string[] = []
      function own(given?: string | null): string {
        const id = given ?? newId()
        ids.push(id)
        return id
      }
      return work(own).finally(() => Promise.all(ids.map(async (id) => remove(id))))
    },

    /** Copies a file to another machine, where it has the same id. */
    async send(peer: Peer, transfer: string): Promise<void> {
      let offset = 0
      for await (const piece of piecesOf(transfer)) {
        await peer.call('guest.write', { transfer, offset, data: piece.toString('base64') })
        offset += piece.length
      }
    },

    /** Moves a file here from another machine, under the id `to`. */
    async fetch(peer: Peer, transfer: string, to: string): Promise<void> {
      let written = Promise.resolve()
      const onItem = (data: string) => (written = written.then(() => appendFile(pathOf(to), data, 'base64')))
      await peer.call('guest.read', { transfer }, { onItem })
      await written
    },

    handlers: {
      async 'guest.write'({ transfer, offset, data }) {
        const file = await open(pathOf(transfer), offset === 0 ? 'w' : 'r+', 0o600)
        await file.write(data, offset, 'base64').finally(() => file.close())
        return null
      },
      async 'guest.read'({ transfer }, { send, signal }) {
        for await (const piece of piecesOf(transfer)) if (!signal.aborted) await send(piece.toString('base64'))
        await remove(transfer)
        return null
      },
    } satisfies Partial<Handlers>,
  }
}
