import type { Worktree } from '../../shared/project'
import type { Platform } from '../platform/platform'
import type { Worktrees } from '../worktrees/worktrees'
import type { SessionRecord } from './record'
import type { SessionStore } from './store'

function inWorktree(session: SessionRecord, { id, branch, missing, path }: Worktree): SessionRecord {
  const need = { kind: 'error', text: 'Its worktree is missing', detail: path, id: `missing-${id}` } as const
  const otherwise = session.attention?.id === need.id ? null : session.attention
  return { ...session, branch, attention: missing ? need : otherwise }
}

/** Carries a change of branch or a missing folder over to a worktree's sessions. */
export function followWorktrees({
  events,
  store,
  worktrees,
}: Platform & { store: SessionStore; worktrees: Worktrees }): void {
  events.on((event) => {
    if (event.type !== 'worktree:updated') return
    const { worktree } = event
    const sessions = store.inWorktree(worktree.id)
    for (const { id } of sessions) store.update(id, (session) => inWorktree(session, worktree))
    // Its owner removed it, and nothing of Sennit's is left in it.
    if (worktree.kind === 'external' && worktree.missing && sessions.length === 0) worktrees.forget(worktree)
  })
}
