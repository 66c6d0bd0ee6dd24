import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { Session } from '../../../shared/session'
import { engineState } from '../../engine/store'
import { closeDialog, followRoute, viewedSession } from '../navigation'
import { setupLog, unreadyWorktree } from '../worktrees/worktree-state'
import { usePanel } from './panel-state'

interface SessionView {
  /** The tab last chosen in each session. */
  tabs: Record<string, string | null>
  /** How often Find was asked for since its bar opened, or zero while it is closed. Each request refocuses the bar. */
  findRequests: number
}

export const useSessionView = create<SessionView>(() => ({ tabs: {}, findRequests: 0 }))

/** The ids of the two tabs that are no terminal. Every other tab has the id of its terminal. */
export const CHANGES_TAB = 'changes'
export const CONVERSATION_TAB = 'conversation'

export const MOST_SIDE_BY_SIDE = 4

/** Whether Changes is shown beside the terminal instead of in a tab. */
export const useBeside = create(persist(() => ({ isBeside: false }), { name: 'sennit-beside' }))

/** Narrower than this, a terminal, a diff and the side panel are each too narrow to read. */
const ROOM_FOR_ALL_THREE = 1800

export function toggleBeside(): void {
  closeDialog()
  const isBeside = !useBeside.getState().isBeside
  useBeside.setState({ isBeside })
  if (isBeside && innerWidth < ROOM_FOR_ALL_THREE) usePanel.setState({ isOpen: false })
}

const logOf = ({ worktreeId }: Session) => setupLog(unreadyWorktree(engineState(), worktreeId))

function tabsOf(session: Session): string[] {
  const changes = session.repo && !useBeside.getState().isBeside ? CHANGES_TAB : undefined
  const tabs = [
    logOf(session),
    session.id,
    ...session.tabs.map(({ terminal }) => terminal),
    changes,
    session.isShell ? undefined : CONVERSATION_TAB,
  ]
  return tabs.filter((tab) => tab !== undefined)
}

/** The tab that the user chose, if it still exists. Otherwise it is the set-up log if there is one, or the agent. */
export function activeTab({ tabs }: SessionView, session: Session): string {
  return tabsOf(session).find((terminal) => terminal === tabs[session.id]) ?? logOf(session) ?? session.id
}

export function selectTab(session: string, terminal: string | null): void {
  useSessionView.setState(({ tabs }) => ({ tabs: { ...tabs, [session]: terminal } }))
}

followRoute(({ session, tab }) => session && tab && selectTab(session, tab))

export function stepTab(step: 1 | -1): void {
  const session = viewedSession()
  if (!session) return
  const tabs = tabsOf(session)
  const index = tabs.indexOf(activeTab(useSessionView.getState(), session))
  selectTab(session.id, tabs.at((index + step) % tabs.length) ?? session.id)
}

export function findInTerminal(): void {
  closeDialog()
  const session = viewedSession()
  if (session && [CHANGES_TAB, CONVERSATION_TAB].includes(activeTab(useSessionView.getState(), session)))
    selectTab(session.id, null)
  useSessionView.setState(({ findRequests }) => ({ findRequests: findRequests + 1 }))
}

export const closeFind = () => useSessionView.setState({ findRequests: 0 })
