import { SennitError } from '../../shared/errors'
import { namesInWords } from '../../shared/left-out'
import { AUTO, HUB, isHubsOwn, LOCAL, type MachineReport } from '../../shared/machine'
import type { Handlers } from '../platform/handlers'
import type { Lifetime } from '../platform/lifetime'
import { didYouMean } from '../platform/nearest'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import { createLink, type Link, type LinkNeeds, type SavedMachine } from './link'

export type Hub = ReturnType<typeof createHub>

/** The machines that the user has added, each with its link. */
export function createHub(needs: Omit<LinkNeeds, 'save'> & Pick<Platform, 'peers'>, lifetime: Lifetime) {
  const { db, events, peers, elsewhere, replica } = needs
  const saved = rememberedByKey<SavedMachine>(db, 'machine')
  const links = new Map<string, Link>()
  const find = (name: string) => [...links].find(([known]) => known.toLowerCase() === name.toLowerCase())?.[1]
  const list = () =>
    [...links.values()]
      .map((link) => link.shown())
      .filter(({ name }) => saved.get(name))
      .toSorted((a, b) => a.name.localeCompare(b.name))

  function open(machine: SavedMachine, how: { isNew: boolean }): Link {
    const link = lifetime.own(createLink({ ...needs, save: (each) => saved.set(each.name, each) }, machine, how))
    links.set(machine.name, link)
    peers.linked.set(machine.name, link.peer)
    return link
  }

  function close(name: string): void {
    links.get(name)?.[Symbol.dispose]()
    links.delete(name)
    peers.linked.delete(name)
  }

  function get(name: string): Link {
    const link = find(name)
    if (link) return link
    if (isHubsOwn(name) || name.toLowerCase() === AUTO)
      throw new SennitError('invalid-input', `This needs the name of another machine, and not "${name}".`, {
        hint: 'See `sennit machine list`.',
      })
    throw new SennitError('not-found', `There is no machine called "${name}".`, {
      hint: didYouMean(name, [LOCAL, ...links.keys()], 'Add it with `sennit machine add`.'),
      windowHint: 'Add it in Settings.',
    })
  }

  async function reportOf(link: Link): Promise<MachineReport> {
    const { agents, warnings } = await link.peer.call('guest.report', {})
    return { ...link.shown(), agents, warnings: [...warnings, ...(link.tunnel()?.warnings ?? [])] }
  }

  const naming = (destination: string) => (error: unknown) => {
    if (!(error instanceof SennitError)) throw error
    throw new SennitError(error.code, `Could not connect to ${destination}. ${error.message}`, { hint: error.hint })
  }

  for (const [, machine] of saved.entries()) open(machine, { isNew: false })

  return {
    get,
    list,
    all: () => [...links.values()],
    /** The name as it was added, or null for this machine. */
    named: (name: string) => (isHubsOwn(name) ? null : get(name).shown().name),

    /** Clients that resume from an earlier engine's events still show each machine as it was then. */
    start(): void {
      for (const link of links.values()) {
        events.commit({ type: 'machine:changed', machine: link.shown() })
        link.start()
      }
    },

    handlers: {
      'machine.list': list,

      async 'machine.add'({ name, destination = name, args }) {
        if (peers.linked.has(HUB))
          throw new SennitError('conflict', 'This machine has been added to another, and cannot also be a hub.')
        if (find(name))
          throw new SennitError('conflict', `There is a machine called "${name}" already.`, {
            hint: 'Pick another name, or remove that one.',
          })
        const numbers = new Set([...links.values()].map(({ number }) => number))
        const number = [...Array(numbers.size + 1).keys()].find((each) => !numbers.has(each)) ?? 0
        const link = open({ name, destination, args, number, version: null, lastSeenAt: null }, { isNew: true })
        await link.reconnect().catch((error: unknown) => (close(name), naming(destination)(error)))
        return reportOf(link)
      },

      async 'machine.upgrade'({ machine }) {
        const link = get(machine)
        await link.reconnect().catch(naming(link.shown().destination))
        return reportOf(link)
      },

      async 'machine.remove'({ machine: wanted, force }) {
        const link = get(wanted)
        const machine = link.shown()
        const names = elsewhere.all().flatMap((session) => (session.machine === machine.name ? session.name : []))
        if (names.length > 0 && !force) {
          throw new SennitError('conflict', `${machine.name} still has sessions: ${namesInWords(names)}.`, {
            hint: 'Move or delete them first. With --force they stay there, and come back when you add it again.',
            windowHint: 'Move or delete them first.',
          })
        }
        await link.peer.whileAnswering(() => link.peer.call('guest.release', {})).catch(() => null)
        close(machine.name)
        replica.forget(machine.name)
        events.commit({ type: 'machine:removed', machine }, () => saved.delete(machine.name))
        return machine
      },
    } satisfies Partial<Handlers>,
  }
}
