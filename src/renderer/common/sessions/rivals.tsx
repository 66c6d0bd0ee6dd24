import { Swords } from 'lucide-react'
import type { EngineState } from '../../../shared/events'
import { grouped } from '../../../shared/grouped'
import { contestOf, type Session } from '../../../shared/session'
import { oncePerList } from '../../engine/once-per-list'
import { engineState, useEngineState } from '../../engine/store'
import { Chip } from '../../ui/text'
import { navigate } from '../navigation'
import { deleteSessions } from './trash-actions'

const contests = oncePerList((sessions: Session[]) => grouped(sessions, contestOf))

/** A session and its rivals, or those that it judges. It is empty once one has been picked. */
function rivalsOf({ sessions }: EngineState, { rivalry }: Session): Session[] {
  const rivals = (rivalry && contests(sessions).get(rivalry.id)) ?? []
  return rivals.length > 1 ? rivals : []
}

export const hasRivals = (session: Session) => rivalsOf(engineState(), session).length > 0

export const openComparison = ({ rivalry }: Session) => navigate({ screen: 'compare', rivals: rivalry?.id })

/** Keeps one rival, and moves the others and their judge to the trash. */
export const pick = ({ id, rivalry }: Session) =>
  deleteSessions(
    engineState().sessions.filter((each) => each.rivalry?.id === rivalry?.id && each.id !== id),
    { keeping: id },
  )

export function RivalsChip({ session }: { session: Session }) {
  const count = useEngineState((state) => rivalsOf(state, session).length)
  if (count === 0) return null
  return (
    <button
      title="Compare them"
      className="flex max-w-full *:hover:text-ink"
      onClick={(event) => (event.stopPropagation(), openComparison(session))}
    >
      <Chip icon={Swords}>
        {session.rivalry?.isJudge ? 'Judge' : 'One'} of {count} rivals
      </Chip>
    </button>
  )
}
