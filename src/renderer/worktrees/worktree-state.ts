import type { EngineState } from '../../shared/events'
import { setupTerminal, type Worktree } from '../../shared/project'
import { useEngineState } from '../engine/store'

export function findWorktree({ worktrees }: EngineState, id: string | null | undefined): Worktree | undefined {
  return worktrees.find((worktree) => worktree.id === id)
}

export function worktreeLabel({ kind, branch, name }: Worktree): string {
  return kind === 'main' ? 'Main checkout' : (branch ?? name)
}

/** Every card asks after every event, so the answers are worked out once for each list. */
const unready = new WeakMap<Worktree[], Map<string, Worktree>>()

/** The worktree or an included one if its folder is missing, and otherwise the worktree while its set-up is open. */
export function unreadyWorktree({ worktrees }: EngineState, id: string): Worktree | undefined {
  let byGroup = unready.get(worktrees)
  if (!byGroup) {
    const inSetup = worktrees.filter(({ setup, includedIn }) => setup && !includedIn)
    const missing = worktrees.filter((each) => each.missing)
    byGroup = new Map([...inSetup, ...missing].map((each) => [each.includedIn ?? each.id, each]))
    unready.set(worktrees, byGroup)
  }
  return byGroup.get(id)
}

export const useUnreadyWorktree = (id: string) => useEngineState((state) => unreadyWorktree(state, id))

/** What a worktree's set-up is blocked on, as its sessions report it. */
export function setupNeed({ sessions }: EngineState, id: string | undefined) {
  return sessions.find(({ worktreeId, attention }) => worktreeId === id && attention?.kind === 'setup')?.attention
}

/** The terminal of a set-up that has something to show. */
export function setupLog(worktree: Worktree | undefined): string | undefined {
  if (worktree?.setup !== 'running' && worktree?.setup !== 'failed') return undefined
  return setupTerminal(worktree.includedIn ?? worktree.id)
}

/** Those that no session's row stands for. An included one goes with the worktree that includes it. */
export function spareWorktrees({ worktrees, sessions }: Pick<EngineState, 'worktrees' | 'sessions'>): Worktree[] {
  const used = new Set(sessions.map(({ worktreeId }) => worktreeId))
  return worktrees.filter(({ id, includedIn }) => !includedIn && !used.has(id))
}
