import type { Input, Item, OperationName, Output } from '../../shared/contract'
import { hasCode, SennitError } from '../../shared/errors'
import type { Caller } from './handlers'
import { logFailure } from './log'

export interface PeerCallOptions<Name extends OperationName> {
  /** Whose call it is. Without one, it is this engine's own. */
  caller?: Caller
  signal?: AbortSignal
  mostCharacters?: number
  onItem?: (item: Item<Name>) => unknown
  /** For a command that is being passed on, the key that it came with. */
  once?: string
  /** It changes nothing, and is to be made again whenever the link returns, however long that takes. */
  outlastsLink?: boolean
}

/** The engine of another machine. */
export interface Peer {
  /** Rejects with the code `unreachable` if the link is down. A command that the link cuts off takes effect only once. */
  call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    options?: PeerCallOptions<Name>,
  ): Promise<Output<Name>>
  isConnected(): boolean
  /** Like `work`, but it rejects as soon as the machine has been silent for a few seconds. */
  whileAnswering<T>(work: () => Promise<T>): Promise<T>
}

declare module './events' {
  interface LocalEvents {
    /** A link is up, and what is known of that machine is current. */
    'peer:connected': string
  }
}

/** For background work that is done again when a link returns. */
export const logUnlessUnreachable = (what: string) => (error: unknown) => {
  if (!hasCode(error, 'unreachable')) logFailure(what)(error)
}

export type Peers = ReturnType<typeof createPeers>

/** The engines that this one is linked to, by machine: its own machines, or else its hub. `machines` fills it in. */
export function createPeers() {
  const linked = new Map<string, Peer>()
  return {
    linked,
    get(machine: string): Peer {
      const peer = linked.get(machine)
      if (peer) return peer
      throw new SennitError('not-found', `There is no machine called "${machine}".`, {
        hint: 'See `sennit machine list`.',
      })
    },
  }
}
