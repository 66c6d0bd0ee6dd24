import type { Input } from '../../shared/contract'
import { explain, hasCode, SennitError } from '../../shared/errors'
import { LOCAL } from '../../shared/machine'
import type { Knowledge } from '../kb/knowledge'
import { newToken } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import type { Lifetime } from '../platform/lifetime'
import type { Peer } from '../platform/peers'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import type { Elsewhere } from '../sessions/elsewhere'
import type { Sessions } from '../sessions/sessions'

type Job =
  | { stay: Input<'guest.stay'> }
  | { succeed: Input<'guest.succeed'> }
  /** `isUnconfirmed`: the session is wanted after all if it is reported before its start has been given up. */
  | { delete: string; isUnconfirmed?: boolean }

/** `failure` begins the sentence that tells the user if the job cannot be done. */
export type Errand = Job & { machine: string | null; failure: string }
type Row = Errand & { id: string }

export type ErrandNeeds = Pick<Platform, 'db' | 'events' | 'peers'> & {
  sessions: Sessions
  elsewhere: Elsewhere
  knowledge: Knowledge
}

export type Errands = ReturnType<typeof createErrands>

/**
 * What the hub owes a machine to finish or take back a start or a move. Each errand is stored first, and is done when
 * that machine can be reached, so neither a lost link nor a crash leaves two agents on one piece of work.
 */
export function createErrands(needs: ErrandNeeds, local: Pick<Peer, 'call'>, lifetime: Lifetime) {
  const { db, events, peers, sessions, elsewhere, knowledge } = needs
  const table = rememberedByKey<Row>(db, 'errand')
  const all = () => table.entries().map(([, row]) => row)
  /** Those that are for the case that something still under way fails. */
  const held = new Set<string>()
  const inOrder = keyedQueue()
  const engineOn = (machine: string | null) => (machine ? peers.get(machine) : local)

  /** Its task is another session's by now, and must not be given back when this one is deleted. */
  function letGo(row: Row): void {
    if (!('delete' in row)) return
    knowledge.sessionTasks.letGo(row.delete)
    if (!elsewhere.byId(row.delete)) elsewhere.dropCard(row.delete)
  }

  async function perform(row: Row, isLate: boolean): Promise<unknown> {
    const { everywhere } = sessions
    const engine = engineOn(row.machine)
    if ('stay' in row) return engine.call('guest.stay', row.stay)
    if ('succeed' in row) return engine.call('guest.succeed', row.succeed)
    // After a crash of the hub, the machine may still be making it.
    const session = isLate ? await everywhere.onceKnown(row.delete).catch(() => null) : everywhere.byId(row.delete)
    // Only with a link is it certain that there is no such session.
    if (!session) return engine.call('peer.pulse', {})
    const [failed] = (await engine.call('session.delete', { sessions: [session.id] })).failed
    if (failed) throw new SennitError('conflict', failed.reason)
    return isLate && events.emitLocal('notice:user', whyDeleted(row, session.name))
  }

  /** Resolves to what the user has to be told, if anything. */
  const run = (row: Row, isLate: boolean): Promise<string | undefined> =>
    inOrder(row.machine ?? LOCAL, async () => {
      if (!table.get(row.id)) return undefined
      try {
        await perform(row, isLate)
        table.delete(row.id)
        return undefined
      } catch (error) {
        if (hasCode(error, 'unreachable')) return isLate ? undefined : `${row.failure} until ${row.machine} is back.`
        table.delete(row.id)
        return `${row.failure}. ${explain(error)}`
      }
    })

  async function catchUp(machine: string | null): Promise<void> {
    for (const row of all().filter(({ id, machine: own }) => own === machine && !held.has(id))) {
      const problem = await run(row, true)
      if (problem) events.emitLocal('notice:user', problem)
    }
  }
  events.onLocal('peer:connected', catchUp, lifetime)

  const store = (errands: Errand[]) =>
    errands.map((errand) => {
      const row = { ...errand, id: newToken() }
      table.set(row.id, row)
      return row
    })

  async function runAll(rows: Row[]): Promise<string[]> {
    rows.forEach(letGo)
    const problems = []
    for (const row of rows) problems.push(await run(row, false))
    return problems.filter((problem) => problem !== undefined)
  }

  for (const row of all()) {
    if ('delete' in row && row.isUnconfirmed && elsewhere.byId(row.delete)) table.delete(row.id)
    else letGo(row)
  }

  return {
    engineOn,
    start: () => catchUp(null),

    /** Stores what takes back a piece of work. One of the two functions that it returns ends that work. */
    inCaseOfFailure(errands: Errand[]) {
      const rows = db.transaction(store)(errands)
      for (const { id } of rows) held.add(id)
      const release = () => rows.forEach(({ id }) => held.delete(id))
      const replace = db.transaction((others: Errand[]) => (rows.forEach(({ id }) => table.delete(id)), store(others)))
      return {
        /** Both resolve to what could not be done, or not yet. */
        failed: () => (release(), runAll(rows)),
        succeeded: (next: Errand[] = []) => (release(), runAll(replace(next))),
      }
    },
  }
}

const whyDeleted = ({ machine, isUnconfirmed }: Errand & { isUnconfirmed?: boolean }, name: string) =>
  isUnconfirmed
    ? `${name} started on ${machine} just as the link dropped, and its task was given back. It is in the trash, with all that it did.`
    : `${name} on ${machine ?? 'this machine'} was left over from a move, and is in the trash now.`
