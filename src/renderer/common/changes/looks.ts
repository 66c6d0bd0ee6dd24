import { useEffect } from 'react'
import type { Session } from '../../../shared/session'
import { engineState, findSession } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { draftStore } from '../../ui/drafts'
import type { ListedFile } from './use-changes'

/** What the user has seen of one session's changes. */
interface Looks {
  /** By a file's key, the version that was marked as viewed. */
  viewed?: Record<string, string>
  /** The checkpoints of the last two turns whose changes were looked at. */
  latest?: number
  previous?: number
}

const useLooks = draftStore<Looks>('sennit-looks')

function note(session: string, change: (looks: Looks) => Looks): void {
  useLooks.setState(({ [session]: looks = {}, ...others }) => {
    const present = Object.entries(others).filter(([id]) => findSession(engineState(), id))
    return { ...Object.fromEntries(present), [session]: { ...looks, ...change(looks) } }
  }, true)
}

/** A mark holds for one version, so a file that changes again is no longer viewed. */
export function useViewed({ id }: Session) {
  const viewed = useLooks((all) => all[id]?.viewed)
  return {
    isViewed: ({ key, version }: ListedFile) => viewed?.[key] === version,
    setViewed: ({ key, version }: ListedFile, isOn: boolean) =>
      note(id, (looks) => ({ viewed: { ...looks.viewed, [key]: isOn ? version : '' } })),
  }
}

export const useCheckpoints = ({ id, worktreeId }: Session) =>
  useAnswer(
    'checkpoint.list',
    { session: id },
    { outdatedBy: (event) => event.type === 'checkpoints:changed' && event.worktreeId === worktreeId },
  )

/** Notes that the changes are being looked at, and returns the checkpoint of the look before, if there was one. */
export function useLastLook(session: Session): number | undefined {
  const checkpoints = useCheckpoints(session).value
  const { latest = 0, previous } = useLooks((all) => all[session.id]) ?? {}
  const lastTurn = checkpoints?.find(({ kind }) => kind === 'turn')?.number ?? 0
  useEffect(() => {
    if (lastTurn > latest) note(session.id, () => ({ latest: lastTurn, previous: latest }))
  }, [session.id, lastTurn, latest])
  return checkpoints?.find(({ number }) => number === previous)?.number
}
