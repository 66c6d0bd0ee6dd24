import type { Duplex } from 'node:stream'
import type { Greeting } from '../../shared/connection'
import type { Output } from '../../shared/contract'
import { HUB } from '../../shared/machine'
import { USER, type Caller, type Handlers } from '../platform/handlers'
import { createLifetime } from '../platform/lifetime'
import type { Peer } from '../platform/peers'
import { copyHandlers, type CopyNeeds } from './copies'
import { createErrands, type ErrandNeeds } from './errands'
import { createGuest, type GuestNeeds } from './guest'
import { createHub } from './hub'
import { ownHub } from './identity'
import type { LinkNeeds } from './link'
import { sessionMover, type MovingNeeds } from './moving'
import { forwardRunPorts } from './ports'
import { createReplica, type ReplicaNeeds } from './replica'
import { createRouter, type RouterNeeds } from './routing/router'
import { peerHandlers, type Run } from './serving'
import { createStarting } from './starting'

type Needs = ReplicaNeeds &
  GuestNeeds &
  CopyNeeds &
  ErrandNeeds &
  MovingNeeds &
  RouterNeeds &
  Omit<LinkNeeds, 'replica' | 'serve' | 'save'>

/** What the engine lends once it can run operations, which is after every feature has been made. */
interface Engine {
  run: Run
  serve(duplex: Duplex, caller: Caller): void
}

/** Links this engine to others over ssh. It is the hub of the machines that the user adds, or else one of those. */
export function createMachines(needs: Needs) {
  const { db, transfers, sessions, knowledge } = needs
  const lifetime = createLifetime()
  let engine: Engine | undefined
  const run: Run = async (...call) => engine?.run(...call)
  const replica = createReplica({ ...needs, ownName: () => ownHub(db).get()?.name }, lifetime)
  const guest = createGuest(needs, replica, lifetime)
  const hub = createHub({ ...needs, replica, serve: (duplex, caller) => engine?.serve(duplex, caller) }, lifetime)
  const context = { caller: { ...USER, via: HUB }, signal: lifetime.signal, send: async () => {} }
  /** Calls this engine as a hub calls any. */
  const local: Pick<Peer, 'call'> = {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the engine runs this very operation
    call: async (name, input) => (await run(name, input, context)) as Output<typeof name>,
  }
  const errands = createErrands(needs, local, lifetime)
  const starting = createStarting(needs, { hub, replica, errands })
  const forwardPorts = forwardRunPorts(needs, hub, replica, lifetime)
  const router = createRouter(needs, { hub, replica, starting, forwardPorts })
  const move = sessionMover(needs, { hub, starting, errands })

  return lifetime.of({
    list: hub.list,
    route: router.route,
    create: starting.create,
    placement: starting.placement,
    serveUplink: guest.serveUplink,

    start(given: Engine): void {
      engine = given
      hub.start()
      void errands.start()
    },

    /** Connects a viewer to a terminal of another machine. Resolves to false if the terminal is this one's. */
    async relayTerminal(
      viewer: Duplex,
      { channel, terminal, typist }: Greeting & { channel: 'terminal' },
    ): Promise<boolean> {
      const machine = hub.all().length > 0 && router.machineOfTerminal(terminal)
      if (!machine) return false
      const stream = await hub.get(machine).open({ channel, terminal, typist })
      if (!stream || viewer.destroyed) for (const each of [viewer, stream]) each?.destroy()
      else {
        viewer.once('close', () => stream.end()).pipe(stream)
        stream.once('close', () => viewer.end(() => viewer.destroy())).pipe(viewer)
      }
      return true
    },

    handlers: {
      ...hub.handlers,
      ...guest.handlers,
      ...transfers.handlers,
      ...copyHandlers(needs, lifetime),
      ...peerHandlers(needs, run),
      'session.move': ({ to }, { subject }) => move(subject, to),
      'peer.briefing': (_input, { caller }) =>
        knowledge.sessionTasks.briefingOf(sessions.ofOwnProjects.get(caller.session ?? '')),
    } satisfies Partial<Handlers>,
  })
}
