import { CloudOff, Server } from 'lucide-react'
import type { Session } from '../../../shared/session'
import { timeInWords } from '../../../shared/time-in-words'
import { Chip } from '../../ui/text'

export function MachineChip({ session: { machine, staleSince } }: { session: Session }) {
  if (!machine) return null
  return staleSince ? (
    <Chip icon={CloudOff} title={`${machine} is out of reach. Its agents carry on.`}>
      {machine} · as of {timeInWords(staleSince)}
    </Chip>
  ) : (
    <Chip icon={Server} title={`Runs on ${machine}`}>
      {machine}
    </Chip>
  )
}
