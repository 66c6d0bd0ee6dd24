import { useEffect, useEffectEvent } from 'react'
import { useStore } from 'zustand'
import type { SennitEvent } from '../../shared/events'
import { onChanges } from '../engine/changes'
import { draftOf, isUnsaved, type SharedText } from './draft'

/** A shared text, kept up to date for as long as the component is shown. */
export function useDraft(shared: SharedText, outdates: (event: SennitEvent) => boolean) {
  const draft = draftOf(shared)
  const state = useStore(draft.store)
  const isOutdatedBy = useEffectEvent((events: SennitEvent[] | null) => events?.some(outdates) ?? true)
  useEffect(() => {
    draft.sync()
    return onChanges((events) => isOutdatedBy(events) && draft.sync())
  }, [draft])
  const status = isUnsaved(state) ? 'Saving…' : state.clashed ? 'Saved, with both edits of the same lines' : 'Saved'
  return { ...state, status: state.problem && isUnsaved(state) ? 'Not saved' : status, edit: draft.edit }
}
