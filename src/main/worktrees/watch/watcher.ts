import type { Platform } from '../../platform/platform'
import type { Worktrees } from '../worktrees'

export type WorktreeWatcher = ReturnType<typeof createWorktreeWatcher>

export function createWorktreeWatcher(_services: Platform & { worktrees: Worktrees }) {
  return {}
}
