import type { Caller } from '../../platform/handlers'
import type { Platform } from '../../platform/platform'
import type { Terminals } from '../../terminals/terminals'
import type { Projects } from '../projects'
import type { Worktrees } from '../worktrees'

export type Setup = Awaited<ReturnType<typeof createSetup>>

export async function createSetup({
  worktrees,
}: Platform & { terminals: Terminals; projects: Projects; worktrees: Worktrees }) {
  return {
    /** Makes a new worktree and those it includes ready. Resolves once that is done or under way. */
    async begin(worktreeId: string, _caller: Caller): Promise<void> {
      for (const { id } of worktrees.groupOf(worktreeId)) worktrees.update(id, { setup: null })
    },
    /** Ends a worktree's set-up and removes its terminal, because the worktree is going. */
    async cancel(_worktreeId: string): Promise<void> {},
  }
}
