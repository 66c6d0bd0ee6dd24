import { Check, Columns2, FlaskConical, GitMerge, Square, Trash2 } from 'lucide-react'
import { columnOf, type Session } from '../../../shared/session'
import type { ItemAction } from '../../common/action'
import { openDialog, openSideBySide } from '../../common/navigation'
import { canCheck, runCheck } from '../../common/sessions/checks'
import { canLand } from '../../common/sessions/finishing'
import { hasRivals } from '../../common/sessions/rivals'
import { stopSessions } from '../../common/sessions/session-actions'
import { deleteSessions } from '../../common/sessions/trash-actions'
import { MOST_SIDE_BY_SIDE } from '../../common/sessions/view-state'
import { call } from '../../engine/connection'

const idsOf = (sessions: Session[]) => sessions.map(({ id }) => id)

/** What can be done to several sessions at once. An action that suits only some says how many. */
export function bulkActions(all: Session[]): ItemAction[] {
  function on(
    suits: (session: Session) => boolean,
    action: Omit<ItemAction, 'run'>,
    run: (some: Session[]) => unknown,
  ) {
    const some = all.filter(suits)
    const title = some.length < all.length ? `${action.title} ${some.length}` : action.title
    return some.length > 0 ? [{ ...action, title, run: () => run(some) }] : []
  }
  const fit = all.length > 1 && all.length <= MOST_SIDE_BY_SIDE
  return [
    ...on(
      () => fit,
      { title: 'Side by side', icon: Columns2 },
      (some) => openSideBySide(idsOf(some)),
    ),
    ...on(canCheck, { title: 'Check', icon: FlaskConical, cardKey: 'T' }, (some) => Promise.all(some.map(runCheck))),
    ...on(
      (each) => canLand(each) && !hasRivals(each),
      { title: 'Land', icon: GitMerge, cardKey: 'L' },
      (some) => openDialog('land', idsOf(some).join(' ')),
    ),
    ...on(
      (each) => columnOf(each) === 'done',
      { title: 'Clear', icon: Check, cardKey: 'C' },
      (some) => call('session.clear', { sessions: idsOf(some) }),
    ),
    ...on(({ status }) => status !== 'stopped', { title: 'Stop', icon: Square }, stopSessions),
    ...on(() => true, { title: 'Delete', icon: Trash2, cardKey: 'DELETE' }, deleteSessions),
  ]
}
