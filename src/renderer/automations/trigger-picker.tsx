import { Zap } from 'lucide-react'
import { useState } from 'react'
import { Chooser } from '../palette/palette'
import { hasWords } from '../sessions/search'
import { openTrigger } from './automations-state'
import { triggerActions, useTriggers } from './trigger-actions'

export function TriggerPicker() {
  const [query, setQuery] = useState('')
  const { value: triggers = [] } = useTriggers()
  const groups = triggers
    .map((trigger) => {
      const show = { title: 'Show', icon: Zap, run: () => openTrigger(trigger.name) }
      const entries = [show, ...triggerActions(trigger)].filter(({ title }) => hasWords(query, [title, trigger.name]))
      return [trigger.name, entries] as const
    })
    .filter(([, entries]) => entries.length > 0)
  return <Chooser title="Triggers" hint="Search triggers" groups={groups} query={query} onQuery={setQuery} />
}
