import type { EngineState } from '../../shared/events'
import { setupTerminal, type Worktree } from '../../shared/project'
import { useEngineState } from '../engine/store'

export function findWorktree({ worktrees }: EngineState, id: string | null | undefined): Worktree | undefined {
  return worktrees.find((worktree) => worktree.id === id)
}

export function worktreeLabel({ kind, branch, name }: Worktree): string {
  return kind === 'main' ? 'Main checkout' : (branch ?? name)
}

const SETUP_URGENCY = { failed: 4, approval: 3, running: 2, pending: 1 }
const urgency = ({ missing, setup }: Worktree) => (missing ? Infinity : setup ? SETUP_URGENCY[setup] : 0)

/** Every card asks after every event, so the answers are worked out once for each list. */
const unready = new WeakMap<Worktree[], Map<string, Worktree>>()

/** Of a worktree and those it includes, the one that most stands in the way of work there. */
export function unreadyWorktree({ worktrees }: EngineState, id: string): Worktree | undefined {
  let byGroup = unready.get(worktrees)
  if (!byGroup) {
    const mostUrgentLast = worktrees.filter(urgency).toSorted((a, b) => urgency(a) - urgency(b))
    byGroup = new Map(mostUrgentLast.map((each) => [each.includedIn ?? each.id, each]))
    unready.set(worktrees, byGroup)
  }
  return byGroup.get(id)
}

export const useUnreadyWorktree = (id: string) => useEngineState((state) => unreadyWorktree(state, id))

/** The terminal of a set-up that has something to show. */
export function setupLog(worktree: Worktree | undefined): string | undefined {
  return worktree?.setup === 'running' || worktree?.setup === 'failed' ? setupTerminal(worktree.id) : undefined
}

/** Those that no session's row stands for. An included one goes with the worktree that includes it. */
export function spareWorktrees({ worktrees, sessions }: Pick<EngineState, 'worktrees' | 'sessions'>): Worktree[] {
  const used = new Set(sessions.map(({ worktreeId }) => worktreeId))
  return worktrees.filter(({ id, includedIn }) => !includedIn && !used.has(id))
}
