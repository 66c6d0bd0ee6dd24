import { useState } from 'react'
import { useAnswer } from '../engine/use-answer'
import { Switch } from '../ui/fields'
import { Setting } from './setting-rows'

export function StartAtLogin() {
  const [request, setRequest] = useState<{ enabled?: boolean }>({})
  const { value, error } = useAnswer('system.startAtLogin', request)
  const wanted = error ? request.enabled === false : request.enabled === true
  return (
    <Setting label="Start at login" hint={error ?? 'Starts the engine when you log in'}>
      {(id) => (
        <Switch id={id} checked={value?.enabled ?? wanted} onCheckedChange={(enabled) => setRequest({ enabled })} />
      )}
    </Setting>
  )
}
