import { useEffect, useRef } from 'react'
import type { Session } from '../../../shared/session'
import type { ItemAction } from '../../common/action'
import { cardTowards } from '../../common/board/arrangement'
import { selectCard, useBoard } from '../../common/board/board-state'
import { runCommand } from '../../common/commands'
import { openSession } from '../../common/navigation'
import { answer, answerOfKey } from '../../common/sessions/answering'
import { sessionActions } from '../../common/sessions/session-actions'
import { engineState } from '../../engine/store'
import { usePlainKeys } from '../../ui/plain-key'
import { REACTION_MS } from '../../ui/stray-input'
import { attempt } from '../../ui/toasts'

/** When the selected session is deleted, the one that takes its place is selected. Returns when a session last went. */
function usePassedOnSelection(columns: Session[][]) {
  const last = useRef(columns)
  const goneAt = useRef(-Infinity)
  useEffect(() => {
    const { selected } = useBoard.getState()
    const before = last.current.find((cards) => cards.some(({ id }) => id === selected))
    const present = new Set(engineState().sessions.map(({ id }) => id))
    if (last.current.some((cards) => cards.some(({ id }) => !present.has(id)))) goneAt.current = performance.now()
    last.current = columns
    if (!before || present.has(selected ?? '') || document.activeElement !== document.body) return
    const at = before.findIndex(({ id }) => id === selected)
    const candidates = [...before.slice(at), ...before.slice(0, at).toReversed(), ...columns.flat()]
    const next = candidates.find(({ id }) => present.has(id))
    if (next) selectCard(next.id)
  })
  return goneAt
}

/** `list` is given by the list, whose rows show no request to answer. While it has ticked rows, its `actions` take the keys. */
export function useBoardKeys(columns: Session[][], list?: { actions: ItemAction[] | undefined }): void {
  const goneAt = usePassedOnSelection(columns)
  usePlainKeys((event) => {
    const { key, target } = event
    if (!(target instanceof HTMLElement)) return
    const next = cardTowards(columns, useBoard.getState().selected, key)
    const focused = columns.flat().find(({ id }) => id === target.dataset.card)
    // A Mac's delete key is Backspace.
    const pressed = key === 'Backspace' ? 'DELETE' : key.toUpperCase()
    const action = (list?.actions ?? (focused && sessionActions(focused)))?.find(({ cardKey }) => cardKey === pressed)
    const given = focused && !list && answerOfKey(focused, pressed)
    // A second Delete, pressed because the first was slow, must not reach the next session.
    if (pressed === 'DELETE' && event.timeStamp - goneAt.current < REACTION_MS) return
    if (next) selectCard(next.id)
    else if (key === 'n') runCommand('new-session')
    else if (key === 'q') runCommand('review')
    else if (key === 'Enter' && focused) openSession(focused.id)
    else if (given && !event.repeat) attempt(() => answer(focused, given))
    else if (action && !event.repeat) attempt(action.run)
    else return
    event.preventDefault()
  })
}
