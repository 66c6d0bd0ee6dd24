import type { Input } from '../../shared/contract'
import type { Outlook } from '../../shared/contract/messages'
import { hasCode } from '../../shared/errors'
import { newToken } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'

/** After a failure that is not the link's, such as a full disk there. */
const RETRY_MS = 10_000

type Parcel = Omit<Input<'peer.deliver'>, 'key'>

interface Row {
  id: string
  machine: string
  parcel: Parcel
  /** The id of the message as this machine keeps it. */
  message: number
}

/**
 * Messages for other machines. Each stays here until that machine has stored it, and carries a key by which a second
 * sending is known, so it arrives once and in order however often the link drops.
 */
export function createOutbox(
  { db, events, peers }: Pick<Platform, 'db' | 'events' | 'peers'>,
  onHandedOver: (message: number, parcel: Parcel) => void,
  lifetime: Lifetime,
) {
  const table = records<Row>(db, 'outbox')
  const firstFor = table.where('rowid = (SELECT min(rowid) FROM outbox WHERE machine = ?)')
  const inOrder = keyedQueue()
  /** For each message whose sender is waiting, what its machine has said of it. */
  const outlooks = new Map<number, [Outlook, string] | null>()

  const handedOver = db.transaction(({ id, message, parcel }: Row) => {
    table.delete(id)
    onHandedOver(message, parcel)
  })

  const flush = (machine: string) =>
    inOrder(machine, async () => {
      for (let [row] = firstFor(machine); row; [row] = firstFor(machine)) {
        const { outlook, note } = await peers.get(machine).call('peer.deliver', { key: row.id, ...row.parcel })
        if (outlooks.has(row.message)) outlooks.set(row.message, [outlook, note])
        handedOver(row)
      }
    }).catch((error: unknown) => {
      if (hasCode(error, 'unreachable', 'not-found')) return
      logFailure(`Sending messages to ${machine}`)(error)
      lifetime.after(RETRY_MS, () => flush(machine))
    })

  events.onLocal('peer:connected', flush, lifetime)

  return {
    /** Call it in the transaction that stores the message. */
    add: (machine: string, message: number, parcel: Parcel) => table.put({ id: newToken(), machine, message, parcel }),

    /** Sends what is waiting, and resolves to when this message will be read. */
    async send(machine: string, message: number): Promise<[Outlook, string]> {
      outlooks.set(message, null)
      await peers.linked
        .get(machine)
        ?.whileAnswering(() => flush(machine))
        .catch(() => null)
      const outlook = outlooks.get(message)
      outlooks.delete(message)
      return outlook ?? ['after-link', `The message waits until the link to ${machine} is back.`]
    },
  }
}
