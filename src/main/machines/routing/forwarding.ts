import type { Input, OperationName, Output, ValidInput } from '../../../shared/contract'
import { explain, hasCode } from '../../../shared/errors'
import { HUB } from '../../../shared/machine'
import type { CallContext, SubjectOf } from '../../platform/handlers'
import type { Peers } from '../../platform/peers'
import type { Replica } from '../replica'

/** These only wait or watch, so they go on through a lost link. */
const OUTLASTING = new Set<OperationName>([
  'session.wait',
  'conversation.watch',
  'worktree.watch',
  'terminal.awaitPrompt',
])

/** A call that has passed this engine's checks, and may be for another. */
export interface Routed<Name extends OperationName = OperationName> {
  name: Name
  input: ValidInput<Name>
  subject: SubjectOf<Name>
  context: CallContext<unknown>
  /** Runs it on this engine, with what is given in place of its input or its subject. */
  here(
    this: void,
    changes?: {
      input?: Partial<ValidInput<Name>>
      subject?: SubjectOf<Name>
      signal?: AbortSignal
    },
  ): Promise<Output<Name>>
}

/** The operations that do not simply go to the machine of their subject. */
export type Routes = { [Name in OperationName]?: (call: Routed<Name>) => Promise<Output<Name>> }

export type Forwarding = ReturnType<typeof createForwarding>

export function createForwarding(peers: Peers, replica: Replica) {
  /** A machine reaches all the others through its hub. */
  const towards = <Machine extends string | null>(machine: Machine) =>
    machine && peers.linked.has(HUB) ? HUB : machine

  /** Has another machine run the call, as its caller. */
  async function forward<Name extends OperationName>(
    machine: string,
    call: Routed<Name>,
    changes: Partial<Input<Name>> = {},
    signal = call.context.signal,
  ): Promise<Output<Name>> {
    const { name, input, context } = call
    const { caller, mostCharacters, once, send } = context
    const options = { caller, signal, mostCharacters, once, onItem: send, outlastsLink: OUTLASTING.has(name) }
    const result = await peers
      .get(towards(machine))
      .call<Name>(name, Object.assign({}, input as Input<Name>, changes), options)
    return replica.resultHere(towards(machine), result)
  }

  return {
    forward,
    towards,

    /** The answers of all the hub's machines. One that is out of reach holds nothing up, and is named in a warning. */
    async gather<Name extends OperationName>(
      this: void,
      call: Routed<Name>,
      inputFor: (machine: string) => Partial<Input<Name>> | null = () => ({}),
    ) {
      const missing: string[] = []
      const asked = [...peers.linked].map(async ([machine, peer]) => {
        const changes = machine !== HUB && inputFor(machine)
        if (!changes) return []
        try {
          return [await peer.whileAnswering(() => forward(machine, call, changes))]
        } catch (error) {
          if (!hasCode(error, 'not-found')) missing.push(`This leaves out ${machine}: ${explain(error)}`)
          return []
        }
      })
      const answers = (await Promise.all(asked)).flatMap<Output<Name>>((answer) => answer)
      for (const text of missing) call.context.warn?.(text)
      return { answers, missing }
    },
  }
}
