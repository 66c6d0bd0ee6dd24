import { create } from 'zustand'
import type { Session } from '../../shared/session'
import { closeDialog, viewedSession } from '../app/navigation'

interface SessionView {
  /** The terminal last chosen in each session. */
  tabs: Record<string, string>
  /** Zero while the search bar is closed. Counts requests, so that another one puts the focus back in it. */
  findRequests: number
}

export const useSessionView = create<SessionView>(() => ({ tabs: {}, findRequests: 0 }))

const terminalsOf = ({ id, tabs }: Session) => [id, ...tabs.map(({ terminal }) => terminal)]

/** The agent's own, unless a tab that still exists was chosen. */
export function activeTerminal({ tabs }: SessionView, session: Session): string {
  return terminalsOf(session).find((terminal) => terminal === tabs[session.id]) ?? session.id
}

export function selectTab(session: string, terminal: string): void {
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
