import { isDeepStrictEqual } from 'node:util'
import { SennitError } from '../../shared/errors'
import type { Worktree } from '../../shared/project'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'

declare module '../platform/events' {
  interface LocalEvents {
    'stand-in:changed': string
  }
}

export function newWorktree(
  fields: Pick<Worktree, 'projectId' | 'kind' | 'name' | 'path'> & Partial<Worktree>,
): Worktree {
  const unset = {
    branch: null,
    base: null,
    includedIn: null,
    changes: null,
    conflicts: [],
    missing: false,
    port: null,
    setup: null,
  }
  return { id: newId(), ...unset, createdAt: new Date().toISOString(), ...fields }
}

export type WorktreeTable = ReturnType<typeof worktreeTable>

export function worktreeTable({ db, events }: Pick<Platform, 'db' | 'events'>) {
  const table = records<Worktree>(db, 'worktrees')
  const includedIn = table.where('includedIn = ?')
  const ofKind = table.where("data ->> 'kind' = ?")
  const withPath = table.where("data ->> 'path' = ?")
  const queue = keyedQueue()

  function get(id: string): Worktree {
    const worktree = table.get(id)
    if (!worktree) throw new SennitError('not-found', `There is no worktree with the id ${id}.`)
    return worktree
  }

  /** A row with a `machine` only stands in for a worktree there. Clients hear of that one, and not of this. */
  function save(type: `worktree:${'created' | 'updated' | 'removed'}`, worktree: Worktree, write: () => void): void {
    if (!worktree.machine) return events.commit({ type, worktree }, write)
    write()
    events.emitLocal('stand-in:changed', worktree.id)
  }

  /** A worktree, then those it includes. */
  const groupOf = (id: string) => [get(id), ...includedIn(id)]

  return {
    get,
    byId: (id: string) => table.get(id),
    all: () => table.all(),
    ofProject: table.where('projectId = ?'),
    onBranch: table.where("projectId = ? AND data ->> 'branch' = ?"),
    at: (path: string) => withPath(path)[0],
    inConflict: table.where("(json_array_length(data, '$.conflicts') > 0) = 1"),
    groupOf,
    /** Finds the worktrees made outside Sennit that lie inside this worktree's folder or one that it includes. */
    nestedIn(id: string): Worktree[] {
      const folders = groupOf(id).map(({ path }) => `${path}/`)
      return ofKind('external').filter(({ path }) => folders.some((each) => path.startsWith(each)))
    },
    add: (worktree: Worktree) => save('worktree:created', worktree, () => table.put(worktree)),
    forget: (worktree: Worktree) => save('worktree:removed', worktree, () => table.delete(worktree.id)),

    update(id: string, changes: Partial<Worktree>): Worktree {
      const before = get(id)
      const worktree = { ...before, ...changes }
      if (!isDeepStrictEqual(before, worktree)) save('worktree:updated', worktree, () => table.put(worktree))
      return worktree
    },

    /**
     * Runs a task while nothing else of Sennit's changes these repositories' worktrees, since git's own locks fail
     * instead of wait. They are always taken in one order, so two tasks cannot hold each other up.
     */
    inRepositories: <T>(repos: string[], task: () => Promise<T>): Promise<T> =>
      [...new Set(repos)].toSorted().reduce((inner, repo) => () => queue(repo, inner), task)(),
  }
}
