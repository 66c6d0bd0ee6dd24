import type { Session } from '../../../shared/session'
import { openSession, useNavigation, viewedSession } from '../navigation'
import { arrange } from '../board/arrangement'
import { call } from '../../engine/connection'
import { engineState, useEngineState } from '../../engine/store'
import { selectTab } from './view-state'
import { toast, toastFailures } from '../../ui/toasts'
import { reveal, useBoardLayout } from '../board/board-state'

export const isInterrupted = ({ stopReason }: Session) => stopReason === 'interrupted'

export function useAttentionCount(): number {
  return useEngineState(({ sessions }) => sessions.filter(({ attention }) => attention).length)
}

/** Goes to the next session that needs the user, starting with the one that has waited longest. */
export function openNextNeedingYou(): void {
  const waiting = arrange(engineState().sessions).attention
  const isOnBoard = useNavigation.getState().route.screen === 'board'
  const current = isOnBoard
    ? document.activeElement?.closest('[data-card]')?.getAttribute('data-card')
    : viewedSession()?.id
  const next = waiting[(waiting.findIndex(({ id }) => id === current) + 1) % waiting.length]
  if (!next) return toast({ text: 'Nobody needs you right now.' })
  if (isOnBoard && next.attention?.answerable && useBoardLayout.getState().layout === 'cards') return reveal(next)
  selectTab(next.id, null)
  openSession(next.id)
}

export async function resumeInterrupted(): Promise<void> {
  toastFailures((await call('session.resumeInterrupted', {})).failed)
}
