import type { Finish } from '../../../shared/contract/landing'
import { columnOf, isUnderWay, isLanding, type Session } from '../../../shared/session'
import { engineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { toast } from '../../ui/toasts'
import { openDialog } from '../navigation'
import { hasChangedFiles, unreadyWorktree } from '../worktrees/worktree-state'
import { hasRivals } from './rivals'

/** How a session's project finishes work, or undefined until that is known. Every card of a project reads one answer. */
export function useFinish({ repo }: Pick<Session, 'repo'>): Finish | undefined {
  const { value, error } = useAnswer('landing.finish', repo ? { repo } : null, {
    outdatedBy: ({ type }) => type === 'config:changed' || type === 'project:updated',
    reusesAnswer: true,
  })
  return error ? 'land' : value
}

/** It has work of its own that is not on its base, and nothing is being done to that work. */
export function canLand(session: Session): boolean {
  const { mirrorOf, landing, worktreeId } = session
  if (mirrorOf || landing?.state === 'landed' || isUnderWay(session) || isLanding(session)) return false
  return !unreadyWorktree(engineState(), worktreeId) && hasChangedFiles(engineState(), worktreeId)
}

/** Only one of some rivals is meant to land, so they wait until one has been picked. */
export const isReadyToLand = (session: Session) =>
  columnOf(session) === 'done' && canLand(session) && !hasRivals(session)

/** The Land dialog takes the ids of several sessions with spaces between them. */
export function landDone(sessions: Session[]): void {
  const oldestFirst = sessions.toSorted((a, b) => a.changedAt.localeCompare(b.changedAt))
  const ids = oldestFirst.filter(isReadyToLand).map(({ id }) => id)
  if (ids.length > 0) openDialog('land', ids.join(' '))
  else toast({ text: 'No done session has work to land.' })
}
