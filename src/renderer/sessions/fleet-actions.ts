import type { Session } from '../../shared/session'
import { openSession, viewedSession } from '../app/navigation'
import { arrange } from '../board/arrangement'
import { call } from '../engine/connection'
import { engineState, useEngineState } from '../engine/store'
import { selectTab } from '../session/view-state'
import { toast, toastFailures } from '../ui/toasts'

export const isInterrupted = ({ stopReason }: Session) => stopReason === 'interrupted'

export function useAttentionCount(): number {
  return useEngineState(({ sessions }) => sessions.filter(({ attention }) => attention).length)
}

/** Goes round those that need you, starting with the one that has waited longest. */
export function openNextNeedingYou(): void {
  const waiting = arrange(engineState().sessions).attention
  const viewed = viewedSession()
  const next = waiting[(waiting.findIndex(({ id }) => id === viewed?.id) + 1) % waiting.length]
  if (!next) return toast({ text: 'Nobody needs you right now.' })
  selectTab(next.id, null)
  openSession(next.id)
}

export async function resumeInterrupted(): Promise<void> {
  toastFailures((await call('session.resumeInterrupted', {})).failed)
}
