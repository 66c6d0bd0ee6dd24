import { isDeepStrictEqual } from 'node:util'
import { HUB } from '../../shared/machine'
import type { Project, Worktree } from '../../shared/project'
import { isBusy, type Session } from '../../shared/session'
import { folded } from '../documents/keys'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { rememberedByKey } from '../platform/remembered'
import type { PullRequestNeed } from './record'

interface Row {
  id: string
  /** The machine that told of it. On a machine that is the hub, wherever the session runs. */
  machine: string
  foldedName: string
  session: Session
  fullReply?: string
}

/** What the project's own machine adds to the card of a session that runs on another. */
interface Card extends Partial<Pick<Session, 'landing' | 'task'>> {
  pullRequestNeed?: PullRequestNeed
  /** The permissions that a person here gave it, whatever its machine says that it has. */
  granted?: Session['permissions']
}

type Named = Pick<Session, 'id' | 'name'>

export type Elsewhere = ReturnType<typeof createElsewhere>

/** What is known of the sessions, worktrees and projects of other machines. `machines` keeps it current. */
export function createElsewhere({ db, events }: Pick<Platform, 'db' | 'events'>) {
  const table = records<Row>(db, 'foreign_sessions')
  const savedCards = rememberedByKey<Card>(db, 'foreign-card')
  const cards = new Map(savedCards.entries())
  /** By machine, since when it has been out of reach. */
  const staleSince = new Map<string, string>()
  /** By session that has moved, its copy. */
  const movedTo = rememberedByKey<Named>(db, 'moved-to')
  const toldBy = table.where('machine = ?')

  function shown({ id, machine, session }: Pick<Row, 'id' | 'machine' | 'session'>): Session {
    const { landing, task, pullRequestNeed } = cards.get(id) ?? {}
    const need = pullRequestNeed?.isDismissed || isBusy(session) ? undefined : pullRequestNeed?.need
    const stale = staleSince.get(machine)
    return {
      ...session,
      landing: landing ?? session.landing,
      task: task ?? session.task,
      attention: session.attention ?? need ?? null,
      ...(stale && { staleSince: stale }),
    }
  }

  /** A machine keeps its hub's sessions only for its agents, and shows none of them to its own clients. */
  function announce(type: 'created' | 'updated' | 'deleted' | Session['status'], row: Row): void {
    if (row.machine !== HUB) events.commit({ type: `session:${type}`, session: shown(row), on: row.machine })
  }

  const setCard = db.transaction((id: string, change: (card: Card) => Card) => {
    const [row, card] = [table.get(id), change(cards.get(id) ?? {})]
    if (isDeepStrictEqual(card, cards.get(id) ?? {})) return
    const before = row && shown(row)
    savedCards.set(id, card)
    cards.set(id, card)
    if (row && !isDeepStrictEqual(before, shown(row))) announce('updated', row)
  })

  function latestOf(session: Named): Named {
    const copy = movedTo.get(session.id)
    return copy ? latestOf(copy) : session
  }

  const where = (condition: string) => {
    const select = table.where(condition)
    return (value: string) => select(value).map(shown)
  }
  const withName = where('name = ?')

  return {
    projects: records<Project>(db, 'foreign_projects'),
    worktrees: records<Worktree>(db, 'foreign_worktrees'),
    all: () => table.all().map(shown),
    byId: (id: string): Session | undefined => [table.get(id) ?? []].flat().map(shown)[0],
    named: (name: string) => withName(folded(name)),
    inWorktree: where('worktreeId = ?'),
    childrenOf: where('parent = ?'),
    idsToldBy: (machine: string) => toldBy(machine).map(({ id }) => id),
    tellerOf: (id: string) => table.get(id)?.machine,
    fullReplyOf: (id: string) => table.get(id)?.fullReply ?? table.get(id)?.session.lastReply ?? null,

    /** The session itself, or the copy that has taken its place. */
    latestOf,
    noteMoved: (original: string, copy: Named | null) =>
      copy ? movedTo.set(original, { id: copy.id, name: copy.name }) : movedTo.delete(original),

    /** A session that is about to be made can be given its card beforehand. */
    setCard,
    grantedTo: (id: string) => cards.get(id)?.granted ?? null,
    dropCard: (id: string) => cards.delete(id) && savedCards.delete(id),
    withCard: (machine: string, session: Session) => shown({ id: session.id, machine, session }),

    /** A turn may have begun and ended unseen, so a later `changedAt` counts as a change of status. */
    put(machine: string, session: Session, fullReply: string | undefined): void {
      const { id, name, status, changedAt } = session
      const [before, row] = [table.get(id), { id, machine, foldedName: folded(name), session, fullReply }]
      if (before && JSON.stringify(before) === JSON.stringify(row)) return
      table.put(row)
      const hasMoved =
        before?.session.status !== status || (status === 'done' && before.session.changedAt !== changedAt)
      announce(before ? (hasMoved ? status : 'updated') : 'created', row)
    },

    followMove({ id, path: repo }: Project): void {
      for (const before of table.all().filter(({ session }) => session.projectId === id)) {
        const row = { ...before, session: { ...before.session, repo } }
        table.put(row)
        announce('updated', row)
      }
    },

    remove(id: string): void {
      const row = table.get(id)
      table.delete(id)
      if (row) announce('deleted', row)
    },

    /** With null, the machine is current again. */
    setStale(machine: string, since: string | null): void {
      if ((staleSince.get(machine) ?? null) === since) return
      if (since) staleSince.set(machine, since)
      else staleSince.delete(machine)
      db.transaction(() => toldBy(machine).forEach((row) => announce('updated', row)))()
    },
  }
}
