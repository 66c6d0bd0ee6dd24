import { useState } from 'react'
import type { SennitEvent } from '../../../shared/events'
import { awaitsReview, type Session } from '../../../shared/session'
import { findSession, useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'

const REORDER_AFTER_MS = 200

const mayReorder = (event: SennitEvent) =>
  'session' in event || 'worktree' in event || event.type === 'pull-requests:changed'

/** A session that has been stepped past. It comes round again once it has had another turn. */
interface Step {
  id: string
  changedAt: string
  wasSkipped: boolean
}

/** Where the user is in the review queue. The session on screen stays until they move on, however the order changes. */
export function useQueue() {
  const state = useEngineState((all) => all)
  const { value: entries, error } = useAnswer('review.queue', {}, { outdatedBy: mayReorder, delayMs: REORDER_AFTER_MS })
  const [shownId, setShownId] = useState<string | null>(null)
  const [steps, setSteps] = useState<Step[]>([])
  const stepOf = ({ id, changedAt }: Session) => steps.find((step) => step.id === id && step.changedAt === changedAt)
  const due = (entries ?? []).flatMap(({ id }) => findSession(state, id) ?? []).filter(awaitsReview)
  const waiting = due.filter((session) => !stepOf(session))
  const current = findSession(state, shownId) ?? waiting[0]
  if ((current?.id ?? null) !== shownId) setShownId(current?.id ?? null)
  const previous = steps.findLast(({ id }) => findSession(state, id))
  const without = (id: string) => (all: Step[]) => all.filter((step) => step.id !== id)

  return {
    isLoaded: entries !== undefined,
    error,
    current,
    unblocks: entries?.find(({ id }) => id === current?.id)?.unblocks ?? 0,
    ahead: waiting.filter((session) => session !== current),
    skipped: due.filter((session) => stepOf(session)?.wasSkipped).length,

    /** Goes on from a session, unless the user has left it already. */
    leave({ id, changedAt }: Session, { wasSkipped = false } = {}): void {
      setSteps((all) => [...without(id)(all), { id, changedAt, wasSkipped }])
      setShownId((shown) => (shown === id ? null : shown))
    },

    /** For a session on which an action has failed. It counts as skipped, so that it does not come straight back. */
    putAside: ({ id }: Session) =>
      setSteps((all) => all.map((step) => (step.id === id ? { ...step, wasSkipped: true } : step))),
    back: previous && (() => (setSteps(without(previous.id)), setShownId(previous.id))),
    restart: () => setSteps((all) => all.filter(({ wasSkipped }) => !wasSkipped)),
  }
}

export type Queue = ReturnType<typeof useQueue>
