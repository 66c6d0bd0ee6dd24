import type { TrashEntry } from '../../../shared/contract/trash'
import { explain } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { unlandedLines } from '../../../shared/unlanded'
import { navigate, openSession, openWorktree, useNavigation } from '../navigation'
import { call } from '../../engine/connection'
import { useBoard } from '../board/board-state'
import { confirmFirst } from '../confirm'
import { toast, toastFailures, withProgress } from '../../ui/toasts'

async function bringBack({ id }: TrashEntry) {
  const restored = await call('trash.restore', { entry: id })
  if (restored.notes.length > 0) toast({ stays: true, text: restored.notes.join('\n') })
  return restored
}

export async function restore(entry: TrashEntry): Promise<void> {
  const { session, worktree } = await bringBack(entry)
  const run = () => (session ? openSession(session.id) : openWorktree(worktree.id))
  toast({ text: `Restored ${session?.name ?? entry.name}.`, action: { title: 'Open', run } })
}

/** Restores the oldest session first, since a mirror needs the one that it mirrors. Those that were live are resumed. */
async function undoDelete(deleted: TrashEntry[], sessions: Session[]): Promise<void> {
  const failed = []
  for (const { id, name, status } of sessions.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))) {
    const entry = deleted.find(({ session }) => session?.id === id)
    try {
      const back = entry && (await bringBack(entry)).session
      if (back && status !== 'stopped') await call('session.resume', { session: back.id })
    } catch (error) {
      failed.push({ name, reason: explain(error) })
    }
  }
  toastFailures(failed)
}

const teardownFailureOf = ({ name, worktree }: TrashEntry) =>
  worktree?.teardownFailure ? [{ name, reason: worktree.teardownFailure }] : []

/**
 * Sessions that come from `session.select` say what unlanded work they hold, and the notice passes that on.
 * Resolves to whether any was deleted.
 */
export async function deleteSessions(
  sessions: Session[],
  options: { landed?: boolean; keeping?: string } = {},
): Promise<boolean> {
  const ids = sessions.map(({ id }) => id)
  const viewed = ids.find((id) => id === useNavigation.getState().route.session)
  // The board passes the focus on from a selected card that goes.
  if (viewed) {
    useBoard.setState({ selected: viewed })
    navigate({ screen: 'board' })
  }
  const { deleted, failed } = await withProgress(
    'Moving to the trash…',
    call('session.delete', { sessions: ids, ...options }),
  )
  toastFailures([...failed, ...deleted.flatMap(teardownFailureOf)])
  const [first] = deleted
  if (!first) return false
  const unlanded = unlandedLines(sessions.filter(({ id }) => deleted.some(({ session }) => session?.id === id)))
  toast({
    text: [`Moved ${deleted.length === 1 ? first.name : `${deleted.length} sessions`} to the trash.`, ...unlanded].join(
      '\n',
    ),
    stays: unlanded.length > 0,
    action: { title: 'Undo', run: () => withProgress('Restoring…', undoDelete(deleted, sessions)) },
  })
  return true
}

/** Deletes a session only if git says, at that moment, that its base holds all its work. */
export const cleanUp = (session: Session) => deleteSessions([session], { landed: true })

export async function deleteAll(kind: 'done' | 'stopped'): Promise<void> {
  const { sessions } = await withProgress('Looking for unlanded work…', call('session.select', { [kind]: true }))
  if (sessions.length > 0) await deleteSessions(sessions)
  else toast({ text: `There is no ${kind} session to delete.` })
}

export async function removeWorktree({ id }: Worktree): Promise<void> {
  const entry = await withProgress('Moving to the trash…', call('worktree.remove', { worktree: id }))
  toastFailures(teardownFailureOf(entry))
  if (useNavigation.getState().route.worktree === id) navigate({ screen: 'board' })
  toast({ text: `Moved ${entry.name} to the trash.`, action: { title: 'Undo', run: () => bringBack(entry) } })
}

/** Erases one entry, or with none the whole trash. */
export function erase(entry?: TrashEntry): void {
  confirmFirst({
    title: entry ? `Erase ${entry.name}?` : 'Empty the trash?',
    text: 'Uncommitted and ignored files go for good. Branches stay. This cannot be undone.',
    answer: 'Erase for good',
    run: () => call('trash.empty', { entries: entry && [entry.id] }),
  })
}
