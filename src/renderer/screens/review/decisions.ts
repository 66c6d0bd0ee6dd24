import {
  ArrowLeft,
  ArrowRight,
  Check,
  FlaskConical,
  GitMerge,
  GitPullRequest,
  MessageSquare,
  SquareTerminal,
  Swords,
  Trash2,
} from 'lucide-react'
import type { RepoChanges } from '../../../shared/contract/changes'
import type { Finish } from '../../../shared/contract/landing'
import { explain } from '../../../shared/errors'
import type { Session } from '../../../shared/session'
import type { ItemAction } from '../../common/action'
import { replyBoxOf } from '../../common/changes/reply-box'
import { openDialog, openSession } from '../../common/navigation'
import { canCheck, runCheck } from '../../common/sessions/checks'
import { canLand } from '../../common/sessions/finishing'
import { land } from '../../common/sessions/land'
import { hasRivals, openComparison } from '../../common/sessions/rivals'
import { deleteSessions } from '../../common/sessions/trash-actions'
import { call } from '../../engine/connection'
import { toast } from '../../ui/toasts'
import type { Queue } from './use-queue'

export interface Decision extends ItemAction {
  cardKey: string
  /** It is not easily taken back, so its key counts only once the session has been on screen for a moment. */
  isFinal?: boolean
  isMain?: boolean
}

export const treesOf = (repos: RepoChanges[]) => repos.map(({ tree }) => tree).join()

async function refuseIfChanged({ id }: Session, seen: RepoChanges[]): Promise<void> {
  if (treesOf(await call('changes.get', { session: id })) !== treesOf(seen))
    throw new Error('It has changed since you saw it.')
}

/** What the Land dialog would have shown first is not passed over: the user is sent there. */
async function landAsSeen(session: Session, seen: RepoChanges[], wantsPush: boolean): Promise<boolean> {
  await refuseIfChanged(session, seen)
  const checks = await call('landing.checks', { session: session.id })
  const push = wantsPush && checks.some(({ upstream }) => upstream)
  if (checks.some(({ obstacle }) => obstacle)) throw new Error('Its check needs your approval.')
  if (push && checks.some(({ unpushed }) => unpushed.length > 0))
    throw new Error('The push would also publish commits that its base holds already.')
  return (await land([session], { tree: seen[0]?.tree ?? undefined, push }))[0]?.state === 'landed'
}

async function publishAsSeen(session: Session, seen: RepoChanges[]): Promise<boolean> {
  const { id, name } = session
  await refuseIfChanged(session, seen)
  const { number } = await call('pr.publish', { session: id, commit: true })
  toast({ text: `${name}: Published as #${number}.` })
  return true
}

/** `seen` are the changes on screen, and undefined until they are there. */
export function decisionsOn(
  session: Session,
  queue: Queue,
  seen: RepoChanges[] | undefined,
  finish: Finish | undefined,
): Decision[] {
  const { id, name } = session
  const isReady = seen !== undefined && finish !== undefined
  // Only one of some rivals is meant to land, so they are compared first.
  const mayFinish = canLand(session) && !hasRivals(session)

  /** The next session is there at once. If this one fails, a notice leads to the dialog that says more. */
  async function decide(work: Promise<unknown>, dialog?: 'land' | 'pull-request'): Promise<void> {
    queue.leave(session)
    const hasWorked = await work.catch((error: unknown) => {
      const action = dialog && { title: 'Open', run: () => openDialog(dialog, id) }
      toast({ failed: true, text: `${name}: ${explain(error)}`, action })
      return false
    })
    if (hasWorked === false) queue.putAside(session)
  }

  const decisions: Decision[] = [
    {
      title: finish === 'push' ? 'Land and push' : 'Land',
      icon: GitMerge,
      cardKey: 'L',
      applies: mayFinish,
      isFinal: true,
      isMain: finish !== 'pr',
      run: () => isReady && void decide(landAsSeen(session, seen, finish === 'push'), 'land'),
    },
    {
      title: 'Publish',
      icon: GitPullRequest,
      cardKey: 'P',
      applies: mayFinish && session.branch !== null,
      isFinal: true,
      isMain: finish === 'pr',
      run: () => isReady && void decide(publishAsSeen(session, seen), 'pull-request'),
    },
    {
      title: 'Compare',
      icon: Swords,
      cardKey: 'R',
      applies: hasRivals(session),
      isMain: true,
      run: () => openComparison(session),
    },
    {
      title: 'Comment',
      icon: MessageSquare,
      cardKey: 'C',
      run: () => document.querySelector<HTMLElement>(replyBoxOf(session))?.focus(),
    },
    {
      title: 'Check',
      icon: FlaskConical,
      cardKey: 'T',
      applies: canCheck(session) && canLand(session),
      run: () => runCheck(session),
    },
    {
      title: 'Clear',
      icon: Check,
      cardKey: 'D',
      isFinal: true,
      run: () => void decide(call('session.clear', { sessions: [id] })),
    },
    { title: 'Discard', icon: Trash2, cardKey: 'X', isFinal: true, run: () => void decide(deleteSessions([session])) },
    { title: 'Open', icon: SquareTerminal, cardKey: 'O', run: () => openSession(id) },
    { title: 'Back', icon: ArrowLeft, cardKey: 'B', applies: queue.back !== undefined, run: () => queue.back?.() },
    { title: 'Skip', icon: ArrowRight, cardKey: 'S', run: () => queue.leave(session, { wasSkipped: true }) },
  ]
  return decisions.filter(({ applies = true }) => applies)
}
