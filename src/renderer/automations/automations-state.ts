import { create } from 'zustand'
import type { Permissions } from '../../shared/session'
import type { Trigger } from '../../shared/trigger-schema'
import { navigate } from '../app/navigation'
import { draftOf, type TriggerDraft } from './trigger-draft'

interface AutomationsState {
  view: 'triggers' | 'scenarios'
  /** The name of the trigger that is shown. */
  selected: string | null
  /** The open form. It outlasts a visit to another screen. */
  draft: TriggerDraft | null
}

export const useAutomations = create<AutomationsState>(() => ({ view: 'triggers', selected: null, draft: null }))

interface ScenarioDraft {
  goal: string
  project: string
  session: string
  agent: string
  permissions: Permissions | ''
}

/** What the next scenario is given. An empty field takes its default. */
export const useScenarioDraft = create<ScenarioDraft>(() => ({
  goal: '',
  project: '',
  session: '',
  agent: '',
  permissions: '',
}))

export function openAutomations(change: Partial<AutomationsState> = {}): void {
  useAutomations.setState(change)
  navigate({ screen: 'automations' })
}

export const openTrigger = (selected: string) => openAutomations({ view: 'triggers', selected })
export const openScenarios = () => openAutomations({ view: 'scenarios' })
export const editTrigger = (trigger?: Trigger) => openAutomations({ view: 'triggers', draft: draftOf(trigger) })
