import { Play, Zap } from 'lucide-react'
import { useState } from 'react'
import { rank, type Choice } from '../../common/ranking'
import { hasWords } from '../../common/sessions/search'
import { openTrigger } from '../../common/automations/automations-state'
import { triggerActions, useTriggers } from './trigger-actions'
import { Chooser } from '../../common/chooser'
import { useNavigation } from '../../common/navigation'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'

function SessionChooser({ trigger }: { trigger: string }) {
  const [query, setQuery] = useState('')
  const sessions = useEngineState((state) => state.sessions)
  const entries = sessions
    .filter(({ name }) => hasWords(query, [name]))
    .map(({ id, name }) => ({ title: name, icon: Play, run: () => call('trigger.run', { trigger, session: id }) }))
  const ranking = rank([[`Run ${trigger} for`, entries]], query.trim())
  const note = sessions.length === 0 ? `${trigger} runs for a session. Start one first.` : null
  return <Chooser title="Run now" hint="Search sessions" {...ranking} note={note} query={query} onQuery={setQuery} />
}

function ActionChooser() {
  const [query, setQuery] = useState('')
  const { value: triggers = [] } = useTriggers()
  const groups = triggers.map((trigger) => {
    const target = trigger.name
    const show = { title: 'Show', icon: Zap, target, run: () => openTrigger(target) }
    const actions = triggerActions(trigger).map((action): Choice => ({ ...action, target, risk: 'single' }))
    return [target, [show, ...actions].filter(({ title }) => hasWords(query, [title, target]))] as const
  })
  const ranking = rank(
    groups,
    query.trim(),
    triggers.map(({ name }) => name),
  )
  return <Chooser title="Triggers" hint="Search triggers" {...ranking} query={query} onQuery={setQuery} />
}

/** Lists every trigger's actions or, when it is about one trigger, the sessions to run that for. */
export function TriggerPicker() {
  const trigger = useNavigation(({ subject }) => subject)
  return trigger ? <SessionChooser trigger={trigger} /> : <ActionChooser />
}
