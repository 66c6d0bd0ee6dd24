import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { Session } from '../../../shared/session'
import { CHANGES_TAB, selectTab, useBeside } from '../sessions/view-state'

export type DiffLayout = 'unified' | 'split'

export const useChangesLayout = create(
  persist<{ layout: DiffLayout }>(() => ({ layout: 'unified' }), {
    name: 'sennit-changes',
  }),
)

/** The changes in one checkpoint, or since one. With neither, all changes against the base. */
export type Scope = { checkpoint?: number; since?: number }

/** What each session's Changes is showing. */
export const useChangesShown = create<Record<string, Scope & { file?: string }>>(() => ({}))

export function showFile(session: string, file: string): void {
  useChangesShown.setState((shown) => ({ [session]: { ...shown[session], file } }))
}

export function setScope(session: Pick<Session, 'id'>, scope: Scope = {}): void {
  useChangesShown.setState((shown) => ({ [session.id]: { file: shown[session.id]?.file, ...scope } }))
}

export function showChanges(session: Pick<Session, 'id'>, checkpoint?: number): void {
  setScope(session, { checkpoint })
  if (!useBeside.getState().isBeside) selectTab(session.id, CHANGES_TAB)
}
