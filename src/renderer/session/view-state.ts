import { create } from 'zustand'
import type { Session } from '../../shared/session'
import { closeDialog, viewedSession } from '../app/navigation'
import { engineState } from '../engine/store'
import { setupLog, unreadyWorktree } from '../worktrees/worktree-state'

interface SessionView {
  /** The terminal last chosen in each session. */
  tabs: Record<string, string | null>
  /** Zero while the search bar is closed. Counts requests, so that another one puts the focus back in it. */
  findRequests: number
}

export const useSessionView = create<SessionView>(() => ({ tabs: {}, findRequests: 0 }))

const logOf = ({ worktreeId }: Session) => setupLog(unreadyWorktree(engineState(), worktreeId))

function terminalsOf(session: Session): string[] {
  const terminals = [logOf(session), session.id, ...session.tabs.map(({ terminal }) => terminal)]
  return terminals.filter((terminal) => terminal !== undefined)
}

/** The set-up while there is one and then the agent, unless a tab that still exists was chosen. */
export function activeTerminal({ tabs }: SessionView, session: Session): string {
  return terminalsOf(session).find((terminal) => terminal === tabs[session.id]) ?? logOf(session) ?? session.id
}

export function selectTab(session: string, terminal: string | null): void {
  useSessionView.setState(({ tabs }) => ({ tabs: { ...tabs, [session]: terminal } }))
}

export function stepTab(step: 1 | -1): void {
  const session = viewedSession()
  if (!session) return
  const terminals = terminalsOf(session)
  const index = terminals.indexOf(activeTerminal(useSessionView.getState(), session))
  selectTab(session.id, terminals.at((index + step) % terminals.length) ?? session.id)
}

export function findInTerminal(): void {
  closeDialog()
  useSessionView.setState(({ findRequests }) => ({ findRequests: findRequests + 1 }))
}

export const closeFind = () => useSessionView.setState({ findRequests: 0 })
