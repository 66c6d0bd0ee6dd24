import type { Handlers } from '../platform/handlers'
import { openInEditor } from '../worktrees/editor'
import { findWorktree } from './find-worktree'
import { callerDefaults } from './callers'
import type { SessionNeeds, Sessions } from './sessions'

/** The operations on worktrees that may name one by a session in it. */
export function sessionWorktreeHandlers(services: SessionNeeds & { sessions: Sessions }) {
  const { db, worktrees, setup } = services
  const { store } = services.sessions
  const find = (reference: string) => findWorktree({ ...services, store }, reference)
  return {
    async 'worktree.create'({ repo, branch, base }, { caller }) {
      const path = await callerDefaults(services).repoOf(repo, caller)
      const draft = await worktrees.make(path, { name: branch, branch, base })
      const [{ id }] = db.transaction(() => draft.keep())()
      await setup.begin(id, caller)
      return worktrees.get(id)
    },
    'worktree.repair': async ({ worktree }) => worktrees.repair(await find(worktree)),
    async 'worktree.openInEditor'({ worktree }) {
      await openInEditor(services, (await find(worktree)).path)
      return null
    },
  } satisfies Partial<Handlers>
}
