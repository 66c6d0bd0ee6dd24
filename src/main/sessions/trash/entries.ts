import type { TrashEntry } from '../../../shared/contract/trash'
import { entryCalled } from '../../../shared/entry-called'
import { SennitError } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import { erasingHeldUntil } from '../../platform/clock-jump'
import { keyedQueue } from '../../platform/keyed-queue'
import { didYouMean } from '../../platform/nearest'
import { records } from '../../platform/records'
import { createWorktreeTrash } from '../../worktrees/trash/worktree-trash'
import { publicPart, type SessionRecord } from '../record'
import type { Uses } from '../uses'
import { createLineage } from './lineage'

/** Long enough to come back from a holiday and miss something. */
const KEPT_MS = 14 * 24 * 60 * 60_000

/** An entry of the trash. Entries may share a worktree, which comes back with the first and goes with the last. */
export interface TrashRow {
  /** The id of its session, or of its worktree if it has no session. */
  id: string
  name: string
  session: SessionRecord | null
  worktree: Worktree
  repo: string | null
  /** The id of the worktree that includes this one, or its own. */
  group: string
  deletedAt: string
}

export const expiryOf = ({ deletedAt }: TrashRow) => Date.parse(deletedAt) + KEPT_MS

export type TrashEntries = ReturnType<typeof createEntries>

/** The records that deleting, restoring and erasing share. */
export function createEntries(needs: Uses<'db' | 'git' | 'paths' | 'store' | 'elsewhere' | 'projects' | 'worktrees'>) {
  const { db, store, worktrees } = needs
  const worktreeTrash = createWorktreeTrash(needs)
  const table = records<TrashRow>(db, 'trash')
  const inGroup = table.where('groupId = ?')
  const earliest = table.where("id = (SELECT id FROM trash ORDER BY data ->> 'deletedAt' LIMIT 1)")
  /** By id, or the latest of that name. */
  const find = (reference: string) => table.get(reference) ?? entryCalled(table.all().toReversed(), reference)
  /** A deleted worktree is shown and measured with the latest entry that needs it. */
  const folderOf = ({ id, group }: TrashRow) =>
    inGroup(group).at(-1)?.id === id ? worktreeTrash.get(group) : undefined

  return {
    worktreeTrash,
    lineage: createLineage(db, store, needs.elsewhere),
    /** Runs one change at a time for each `group`. */
    inTurn: keyedQueue(),
    inGroup,
    folderOf,
    all: () => table.all(),
    oldest: () => earliest()[0],
    byId: (id: string) => table.get(id),
    delete: (id: string) => table.delete(id),

    add(worktree: Worktree, session: SessionRecord | null): void {
      const { id, name } = session ?? worktree
      const place = { worktree, repo: worktrees.repoOf(worktree), group: groupIdOf(worktree) }
      table.put({ id, name, session, ...place, deletedAt: new Date().toISOString() })
    },

    find,
    get(reference: string): TrashRow {
      const entry = find(reference)
      if (entry) return entry
      const names = table.all().map(({ name }) => name)
      throw new SennitError('not-found', `Nothing called "${reference}" is in the trash.`, {
        hint: didYouMean(reference, names, 'See `sennit list --deleted`.'),
      })
    },

    show: (entry: TrashRow): TrashEntry => ({
      id: entry.id,
      name: entry.name,
      session: entry.session && publicPart(entry.session),
      worktree: folderOf(entry)?.members[0]?.worktree ?? null,
      deletedAt: entry.deletedAt,
      expiresAt: new Date(Math.max(expiryOf(entry), erasingHeldUntil(db))).toISOString(),
    }),
  }
}
