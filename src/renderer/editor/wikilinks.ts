import { openSession } from '../app/navigation'
import { engineState } from '../engine/store'
import { toast } from '../ui/toasts'

export function openWikilink(target: string): void {
  const session = engineState().sessions.find(({ name }) => name.toLowerCase() === target.trim().toLowerCase())
  if (session) openSession(session.id)
  else toast({ text: `Nothing is called "${target}".` })
}
