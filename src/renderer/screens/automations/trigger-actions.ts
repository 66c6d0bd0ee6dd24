import { Pause, Pencil, Play, Trash2 } from 'lucide-react'
import type { TriggerStatus } from '../../../shared/contract/triggers'
import { hasCode } from '../../../shared/errors'
import type { SennitEvent } from '../../../shared/events'
import { call } from '../../engine/connection'
import { useAnswer } from '../../engine/use-answer'
import { toast } from '../../ui/toasts'
import { editTrigger, openTrigger } from '../../common/automations/automations-state'
import { openDialog } from '../../common/navigation'

const isAboutTriggers = ({ type }: SennitEvent) => type === 'trigger:changed' || type === 'config:changed'

export const useTriggers = () => useAnswer('trigger.list', {}, { outdatedBy: isAboutTriggers })

/** If the engine finds no session to run it for, the user chooses one. */
async function runNow(trigger: string): Promise<void> {
  openTrigger(trigger)
  try {
    await call('trigger.run', { trigger })
  } catch (error) {
    if (!hasCode(error, 'not-found')) throw error
    openDialog('triggers', trigger)
  }
}

async function remove({ name, paused }: TriggerStatus): Promise<void> {
  const definition = await call('trigger.remove', { trigger: name })
  async function undo() {
    await call('trigger.save', { definition })
    if (paused) await call('trigger.pause', { trigger: name, paused })
    openTrigger(name)
  }
  toast({ text: `Removed ${name}.`, action: { title: 'Undo', run: undo } })
}

/** A trigger's buttons, keys and palette entries all come from this list. */
export function triggerActions(status: TriggerStatus) {
  const { name: trigger, paused, definition } = status
  return [
    {
      title: 'Run now',
      icon: Play,
      plainKey: 'r',
      run: () => runNow(trigger),
    },
    {
      title: paused ? 'Resume' : 'Pause',
      icon: paused ? Play : Pause,
      plainKey: 'p',
      run: () => call('trigger.pause', { trigger, paused: !paused }),
    },
    { title: 'Edit', icon: Pencil, plainKey: 'e', run: () => editTrigger(definition) },
    { title: 'Remove', icon: Trash2, plainKey: 'Delete', run: () => remove(status) },
  ]
}
