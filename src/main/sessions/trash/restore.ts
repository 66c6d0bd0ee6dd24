import type { Worktree } from '../../../shared/project'
import { MAX_NAME_LENGTH } from '../../../shared/session'
import { startOf } from '../../../shared/shorten'
import { newToken } from '../../platform/ids'
import { logFailure } from '../../platform/log'
import { freshName } from '../../worktrees/fresh-name'
import { publicPart, type SessionRecord } from '../record'
import type { Uses } from '../uses'
import type { TrashEntries, TrashRow } from './entries'

/** Room for a suffix such as "-12". */
const MAX_STEM_LENGTH = MAX_NAME_LENGTH - 4

type Needs = Uses<'db' | 'store' | 'projects' | 'worktrees'> & { entries: TrashEntries }

export function createRestorer({ db, store, projects, worktrees, entries }: Needs) {
  const { worktreeTrash, lineage, inTurn } = entries
  const isTaken = (name: string) => store.find(name) !== undefined

  /** A checkout that is not Sennit's may have been forgotten since, or found again under another id. */
  function worktreeOf({ worktree, repo }: TrashRow): Worktree {
    const known = worktrees.byId(worktree.id) ?? worktrees.at(worktree.path)
    if (!known) worktreeTrash.register(worktree, repo)
    return known ?? worktrees.get(worktree.id)
  }

  function revive(session: SessionRecord, worktree: Worktree): void {
    const included = worktrees.groupOf(worktree.id).slice(1)
    store.add({
      ...session,
      name: isTaken(session.name) ? freshName(startOf(session.name, MAX_STEM_LENGTH), isTaken) : session.name,
      isMoving: undefined,
      parent: lineage.nearestAbove(session.id),
      projectId: worktree.projectId,
      worktreeId: worktree.id,
      worktreePath: worktree.path,
      branch: worktree.branch,
      includes: session.includes.map((include, index) => ({ ...include, path: included[index]?.path ?? include.path })),
      changedAt: new Date().toISOString(),
      inner: { ...session.inner, token: newToken() },
    })
    lineage.reattach(session.id)
  }

  async function restore(entry: TrashRow) {
    const commit = () => {
      if (entry.session) revive(entry.session, worktreeOf(entry))
      entries.delete(entry.id)
      // A worktree that was removed by itself has an entry of its own.
      entries.delete(entry.group)
    }
    const folder = worktreeTrash.get(entry.group)
    const notes = folder ? await worktreeTrash.bringBack(entry.group, folder, commit) : (db.transaction(commit)(), [])
    const id = store.byId(entry.id)?.worktreeId ?? entry.worktree.id
    const project = projects.get(worktrees.get(id).projectId ?? '')
    if (project) await worktrees.refresh(project).catch(logFailure(`Listing the worktrees of ${project.name}`))

    const [session, worktree] = [store.byId(entry.id), worktrees.get(id)]
    if (session && session.name !== entry.name)
      notes.unshift(`The name ${entry.name} is taken, so it is ${session.name}.`)
    if (worktree.missing) notes.push(`${worktree.path} is missing. Try \`sennit worktree repair ${worktree.id}\`.`)
    if (worktree.setup === 'failed') notes.push('Its set-up has to run again, which resuming a session there does.')
    return { session: session ? publicPart(session) : null, worktree, notes }
  }

  return (reference: string) => {
    const { id, group } = entries.get(reference)
    return inTurn(group, () => restore(entries.get(id)))
  }
}
