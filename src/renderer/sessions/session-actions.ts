import { Check, Copy, ExternalLink, GitBranch, Play, Square, SquareTerminal } from 'lucide-react'
import type { MouseEvent } from 'react'
import { columnOf, type Session } from '../../shared/session'
import type { Command } from '../app/commands'
import { openSession } from '../app/navigation'
import { call } from '../engine/connection'
import { selectTab } from '../session/view-state'
import { openMenu } from '../ui/menu'
import { attempt, toast } from '../ui/toasts'
import { hasFailed } from './status'

export interface SessionAction extends Omit<Command, 'available'> {
  applies?: boolean
  /** Where it is a button, beside being in the menu and the palette. */
  buttonOn?: ('card' | 'header')[]
  /** The plain key that runs it on the selected card. */
  cardKey?: string
}

export const resume = ({ id }: Session) => call('session.resume', { session: id })

async function stop(session: Session): Promise<void> {
  await call('session.stop', { session: session.id })
  toast({ text: `Stopped ${session.name}.`, action: { title: 'Undo', run: () => resume(session) } })
}

export async function openShell({ id }: Session): Promise<void> {
  selectTab(id, (await call('tab.open', { session: id })).terminal)
  openSession(id)
}

async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text)
  toast({ text: `Copied ${text}` })
}

/** What can be done to a session now. Feeds its card, its menu, its header, the palette and the shortcuts. */
export function sessionActions(session: Session): SessionAction[] {
  const { id, status, branch, worktreeId, worktreePath } = session
  const isStopped = status === 'stopped'
  const actions: SessionAction[] = [
    { title: 'Resume', icon: Play, applies: isStopped, buttonOn: ['card'], cardKey: 'R', run: () => resume(session) },
    {
      title: 'Clear',
      icon: Check,
      applies: columnOf(session) === 'done' || hasFailed(session),
      buttonOn: ['card', 'header'],
      cardKey: 'C',
      run: () => call('session.clear', { sessions: [id] }),
    },
    { title: 'Stop', icon: Square, applies: !isStopped, buttonOn: ['header'], run: () => stop(session) },
    {
      title: 'Editor',
      icon: ExternalLink,
      key: 'E',
      buttonOn: ['header'],
      cardKey: 'E',
      run: () => call('worktree.openInEditor', { worktree: worktreeId }),
    },
    { title: 'New shell tab', icon: SquareTerminal, key: 'T', run: () => openShell(session) },
    { title: 'Copy path', icon: Copy, run: () => copy(worktreePath) },
    { title: 'Copy branch name', icon: GitBranch, applies: branch !== null, run: () => copy(branch ?? '') },
  ]
  return actions.filter(({ applies = true }) => applies)
}

export function openSessionMenu(event: MouseEvent, session: Session): void {
  const items = sessionActions(session).map(({ title, icon, run }) => ({ title, icon, run: () => attempt(run) }))
  openMenu(event, session.name, items)
}
