import {
  ArrowLeftRight,
  Check,
  CircleX,
  Copy,
  ExternalLink,
  Eye,
  FileDiff,
  FlaskConical,
  GitBranch,
  GitFork,
  Pencil,
  GitMerge,
  GitPullRequest,
  Link,
  MessagesSquare,
  Play,
  Reply,
  ScrollText,
  Server,
  Square,
  SquareTerminal,
  Swords,
  Trash2,
} from 'lucide-react'
import type { MouseEvent } from 'react'
import type { Finish } from '../../../shared/contract/landing'
import { namesInWords } from '../../../shared/left-out'
import { awaitsReview, columnOf, isUnderWay, isLanding, type Session } from '../../../shared/session'
import { call } from '../../engine/connection'
import { engineState } from '../../engine/store'
import { copy } from '../../ui/clipboard'
import { focusOnceThere } from '../../ui/focus'
import { openMenu } from '../../ui/menu'
import { toast } from '../../ui/toasts'
import type { ItemAction } from '../action'
import { reveal, useBoard, useBoardLayout } from '../board/board-state'
import { replyBoxOf } from '../changes/reply-box'
import { navigate, openDialog, openSession } from '../navigation'
import { remedies, setUpAgain } from '../worktrees/worktree-actions'
import { findWorktree, setupLog, unreadyWorktree } from '../worktrees/worktree-state'
import { showChanges } from '../changes/changes-state'
import { canCheck, runCheck } from './checks'
import { canLand } from './finishing'
import { cancelLanding } from './landing-chips'
import { hasRivals, openComparison } from './rivals'
import { hasFailed } from './status'
import { cleanUp, deleteSessions } from './trash-actions'
import { updateActions } from './update-actions'
import { CONVERSATION_TAB, selectTab } from './view-state'

export const resume = ({ id }: Session) => call('session.resume', { session: id })

export async function stopSessions(sessions: Session[]): Promise<void> {
  await Promise.all(sessions.map(({ id }) => call('session.stop', { session: id })))
  const names = namesInWords(sessions.map(({ name }) => name))
  toast({ text: `Stopped ${names}.`, action: { title: 'Undo', run: () => Promise.all(sessions.map(resume)) } })
}

function showTab({ id }: Session, terminal: string | null): void {
  selectTab(id, terminal)
  openSession(id)
}

export async function openShell(session: Session): Promise<void> {
  showTab(session, (await call('tab.open', { session: session.id })).terminal)
}

/** A `run` command in a sennit.toml that nobody has approved leads to its approval. */
export async function openRun(session: Session): Promise<void> {
  const { run, file } = await call('project.commands', { worktree: session.worktreeId })
  if (!run && file && !file.approved) return openDialog('approve', session.worktreeId)
  showTab(session, (await call('tab.open', { session: session.id, kind: 'run' })).terminal)
}

export function reviewChanges(session: Session): void {
  showChanges(session)
  openSession(session.id)
  focusOnceThere('[aria-label="Changed files"] [aria-current=true]')
}

/** Shows the session's card with a box for a reply, and puts the caret there. */
function replyTo(session: Session): void {
  navigate({ screen: 'board' })
  reveal(session)
  useBoard.setState({ replyingTo: session.id })
  useBoardLayout.setState({ layout: 'cards' })
  focusOnceThere(replyBoxOf(session))
}

export const canRun = ({ projectId, mirrorOf }: Session) => projectId !== null && mirrorOf === null

/**
 * What can be done to a session now. Feeds its card, its menu, its header, the palette and the shortcuts. `finish`
 * chooses the main button of its card.
 */
export function sessionActions(session: Session, finish?: Finish): ItemAction[] {
  const { id, status, branch, worktreeId, worktreePath } = session
  const isStopped = status === 'stopped'
  const isPaused = session.pausedUntil !== null
  const unready = unreadyWorktree(engineState(), worktreeId)
  const isOriginal = !unready && session.mirrorOf === null
  const main = session.finished && canLand(session) ? finish : undefined
  const actions: ItemAction[] = [
    ...remedies(unready).map((action): ItemAction => ({ ...action, buttonOn: ['card'] })),
    {
      title: 'Show log',
      icon: ScrollText,
      applies: setupLog(unready) !== undefined,
      buttonOn: ['card'],
      run: () => showTab(session, null),
    },
    {
      title: 'Resume',
      icon: Play,
      risk: 'single',
      applies: isStopped && !isPaused && !unready?.missing,
      buttonOn: ['card'],
      cardKey: 'R',
      run: () => resume(session),
    },
    {
      title: 'Continue now',
      icon: Play,
      risk: 'single',
      applies: isPaused,
      buttonOn: ['card', 'pause'],
      cardKey: 'R',
      run: () => call('pause.end', { sessions: [id] }),
    },
    {
      title: 'Switch agent',
      icon: ArrowLeftRight,
      applies: !session.isShell && !unready,
      buttonOn: isPaused ? ['card', 'pause'] : undefined,
      run: () => openDialog('switch', id),
    },
    {
      title: 'Cancel',
      icon: CircleX,
      risk: 'single',
      applies: isPaused,
      buttonOn: ['card', 'pause'],
      run: () => call('pause.end', { sessions: [id], cancel: true }),
    },
    {
      title: 'Clear',
      icon: Check,
      risk: 'single',
      applies: columnOf(session) === 'done' || (hasFailed(session) && !unready),
      buttonOn: ['card', 'header'],
      cardKey: 'C',
      run: () => call('session.clear', { sessions: [id] }),
    },
    {
      title: 'Fork',
      icon: GitFork,
      applies: isOriginal && session.projectId !== null,
      buttonOn: ['header'],
      cardKey: 'F',
      run: () => openDialog('fork', id),
    },
    {
      title: 'Add reviewer',
      icon: Eye,
      applies: isOriginal,
      buttonOn: ['header'],
      cardKey: 'V',
      run: () => openDialog('reviewer', id),
    },
    {
      title: 'Changes: review and commit',
      icon: FileDiff,
      applies: session.repo !== null,
      key: 'G',
      cardKey: 'G',
      run: () => reviewChanges(session),
    },
    {
      title: 'Conversation',
      icon: MessagesSquare,
      applies: !session.isShell,
      run: () => showTab(session, CONVERSATION_TAB),
    },
    { title: 'Reply', icon: Reply, applies: awaitsReview(session), cardKey: 'M', run: () => replyTo(session) },
    { title: 'Compare rivals', icon: Swords, applies: hasRivals(session), run: () => openComparison(session) },
    {
      title: 'Run the check',
      icon: FlaskConical,
      risk: 'single',
      applies: canCheck(session) && !unready,
      cardKey: 'T',
      run: () => runCheck(session),
    },
    ...updateActions(session),
    {
      title: main === 'push' ? 'Land and push' : 'Land',
      icon: GitMerge,
      applies: canLand(session),
      buttonOn: main === 'land' || main === 'push' ? ['card', 'header'] : ['header'],
      cardKey: 'L',
      run: () => openDialog('land', id),
    },
    {
      title: 'Cancel landing',
      icon: CircleX,
      risk: 'single',
      applies: isLanding(session),
      buttonOn: ['card', 'header'],
      run: () => cancelLanding(session),
    },
    {
      title: 'Clean up',
      icon: Trash2,
      risk: 'single',
      applies: session.landing?.state === 'landed' && !isUnderWay(session),
      buttonOn: ['card', 'header'],
      run: () => cleanUp(session),
    },
    {
      title: 'Pull request',
      icon: GitPullRequest,
      applies: isOriginal && branch !== null,
      buttonOn: main === 'pr' ? ['card'] : undefined,
      cardKey: 'P',
      run: () => openDialog('pull-request', id),
    },
    { title: 'Link a worktree', icon: Link, cardKey: 'W', run: () => openDialog('link', id) },
    {
      title: 'Stop',
      icon: Square,
      risk: 'single',
      applies: !isStopped,
      buttonOn: ['header'],
      run: () => stopSessions([session]),
    },
    {
      title: 'Editor',
      icon: ExternalLink,
      key: 'E',
      buttonOn: ['header'],
      cardKey: 'E',
      run: () => call('worktree.openInEditor', { worktree: worktreeId }),
    },
    { title: 'New shell tab', icon: SquareTerminal, key: 'T', run: () => openShell(session) },
    {
      title: 'Run the project',
      icon: Play,
      risk: 'single',
      applies: canRun(session) && !unready,
      run: () => openRun(session),
    },
    ...setUpAgain(findWorktree(engineState(), worktreeId)),
    {
      title: 'Move to another machine',
      icon: Server,
      applies: isOriginal && session.projectId !== null && engineState().machines.length > 0,
      run: () => openDialog('move', id),
    },
    { title: 'Rename', icon: Pencil, cardKey: 'F2', run: () => openDialog('rename', id) },
    { title: 'Copy path', icon: Copy, run: () => copy(worktreePath) },
    { title: 'Copy branch name', icon: GitBranch, applies: branch !== null, run: () => copy(branch ?? '') },
    { title: 'Delete', icon: Trash2, risk: 'single', cardKey: 'DELETE', run: () => deleteSessions([session]) },
  ]
  return actions.filter(({ applies = true }) => applies)
}

export function openSessionMenu(event: MouseEvent, session: Session): void {
  openMenu(event, session.name, sessionActions(session))
}
