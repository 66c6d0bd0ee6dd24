import type { Input } from '../../../shared/contract'
import type { LandResult } from '../../../shared/contract/landing'
import { counted } from '../../../shared/counted'
import { namesInWords } from '../../../shared/left-out'
import type { Session } from '../../../shared/session'
import { call } from '../../engine/connection'
import { toast } from '../../ui/toasts'
import { openDialog } from '../navigation'
import { deleteSessions } from './trash-actions'

function tellResult(session: Session, { state, text: whole, told, pushed }: LandResult): void {
  // A failed check's output is a click away, but why a push failed is kept nowhere else.
  const said = state === 'check-failed' ? whole.split('\n')[0] : whole
  const notice = { about: `landing ${session.id}`, text: `${session.name}: ${said}${told ? `\n${told}` : ''}` }
  const again = () => openDialog('land', session.id)
  if (pushed === false) return toast({ ...notice, failed: true, action: { title: 'Push again', run: again } })
  if (state === 'landed')
    return toast({ ...notice, action: { title: 'Clean up', run: () => deleteSessions([session], { landed: true }) } })
  const action = state === 'check-failed' ? { title: 'Show output', run: again } : undefined
  toast({ ...notice, action, failed: state !== 'cancelled' })
}

/** The cards say why a session did not land, so one notice is enough for all. */
function tellResults(sessions: Session[], results: LandResult[]): void {
  const landed = sessions.filter((_, index) => results[index]?.state === 'landed')
  const others = sessions.flatMap((session) => (landed.includes(session) ? [] : session.name))
  const unpushed = results.findLast(({ pushed }) => pushed === false)
  const isPushed = !unpushed && results.some(({ pushed }) => pushed)
  const lines = [
    `Landed ${isPushed ? 'and pushed ' : ''}${landed.length} of ${counted(sessions.length, 'session')}.`,
    ...(others.length > 0 ? [`Not landed: ${namesInWords(others)}.`] : []),
    ...(unpushed ? [`${unpushed.session}: ${unpushed.text}`] : []),
  ]
  const cleanUp = { title: 'Clean up', run: () => deleteSessions(landed, { landed: true }) }
  toast({
    text: lines.join('\n'),
    failed: lines.length > 1,
    action: landed.length > 0 && !unpushed ? cleanUp : undefined,
  })
}

/** Commits what is outstanding, lands, and says what came of it. */
export async function land(sessions: Session[], options: Pick<Input<'session.land'>, 'message' | 'tree' | 'push'>) {
  const results = await call('session.land', { sessions: sessions.map(({ id }) => id), commit: true, ...options })
  if (sessions.length > 1) tellResults(sessions, results)
  else if (sessions[0] && results[0]) tellResult(sessions[0], results[0])
  return results
}
