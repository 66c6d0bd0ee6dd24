import { call } from '../../engine/connection'
import { engineState, findSession } from '../../engine/store'
import { toast } from '../../ui/toasts'
import { findWorktree, worktreeLabel } from '../worktrees/worktree-state'

function labelOf(id: string): string {
  const worktree = findWorktree(engineState(), id)
  return worktree ? worktreeLabel(worktree) : 'the worktree'
}

export async function link(session: string, worktree: string): Promise<void> {
  const current = findSession(engineState(), session)
  // Linking again would take a write link's right to edit, and Undo the whole link.
  if (current?.links.some(({ worktreeId }) => worktreeId === worktree))
    return toast({ text: `${labelOf(worktree)} is already linked to ${current.name}.` })
  const { name } = await call('link.add', { session, worktree })
  toast({
    text: `${name} can now read ${labelOf(worktree)}.`,
    action: { title: 'Undo', run: () => call('link.remove', { session, worktree }) },
  })
}

export async function unlink(session: string, worktree: string, write: boolean): Promise<void> {
  await call('link.remove', { session, worktree })
  toast({
    text: `Unlinked ${labelOf(worktree)}.`,
    action: { title: 'Undo', run: () => call('link.add', { session, worktree, write }) },
  })
}
