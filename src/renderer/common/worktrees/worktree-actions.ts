import { Copy, ExternalLink, Plus, RotateCw, ShieldCheck, SkipForward, Trash2, Wrench } from 'lucide-react'
import type { MouseEvent } from 'react'
import type { Worktree } from '../../../shared/project'
import { openDialog } from '../navigation'
import { call } from '../../engine/connection'
import { engineState } from '../../engine/store'
import { newSessionIn } from '../new-session/draft'
import { locateAction } from '../projects/project-actions'
import { removeWorktree } from '../sessions/trash-actions'
import { copy } from '../../ui/clipboard'
import { openMenu } from '../../ui/menu'
import { toast } from '../../ui/toasts'
import { missingProjectOf, unusedWorktrees, unreadyWorktree, worktreeLabel } from './worktree-state'
import type { ItemAction } from '../action'

/** The actions that repair a missing worktree, or move on a set-up that has failed or waits for approval. */
export function remedies(unready: Worktree | undefined): ItemAction[] {
  if (!unready) return []
  const { id: worktree, missing, setup } = unready
  const project = missingProjectOf(engineState(), unready)
  if (project) return [locateAction(project)]
  if (missing) return [{ title: 'Repair', icon: Wrench, run: () => call('worktree.repair', { worktree }) }]
  const skip: ItemAction = {
    title: 'Skip set-up',
    icon: SkipForward,
    risk: 'single',
    run: () => call('setup.retry', { worktree, skip: true }),
  }
  const retry: ItemAction = {
    title: 'Retry set-up',
    icon: RotateCw,
    risk: 'single',
    run: () => call('setup.retry', { worktree }),
  }
  const review = { title: 'Review set-up', icon: ShieldCheck, run: () => openDialog('approve', worktree) }
  if (setup === 'failed') return [retry, skip]
  return setup === 'approval' ? [review, skip] : []
}

export function setUpAgain(worktree: Worktree | undefined): ItemAction[] {
  if (!worktree || worktree.setup || worktree.missing || worktree.kind === 'main' || worktree.kind === 'scratch')
    return []
  const { id, name } = worktree
  async function run(): Promise<void> {
    const { setup } = await call('setup.retry', { worktree: id, again: true })
    toast({ text: setup ? `Setting ${name} up again.` : 'This project has no set-up.' })
  }
  return [{ title: 'Run set-up again', icon: RotateCw, risk: 'single', run }]
}

export function worktreeActions(worktree: Worktree): ItemAction[] {
  const { id, kind, path, missing } = worktree
  const state = engineState()
  const actions: ItemAction[] = [
    ...remedies(unreadyWorktree(state, id)),
    {
      title: 'Start a session here',
      icon: Plus,
      applies: !missing && kind !== 'scratch',
      run: () => newSessionIn(worktree),
    },
    {
      title: 'Editor',
      icon: ExternalLink,
      applies: !missing,
      buttonOn: ['header'],
      run: () => call('worktree.openInEditor', { worktree: id }),
    },
    ...setUpAgain(worktree),
    { title: 'Copy path', icon: Copy, run: () => copy(path) },
    {
      title: 'Remove worktree',
      icon: Trash2,
      risk: 'single',
      applies: kind === 'managed' && unusedWorktrees(state).some((each) => each.id === id),
      buttonOn: ['header'],
      run: () => removeWorktree(worktree),
    },
  ]
  return actions.filter(({ applies = true }) => applies)
}

export function openWorktreeMenu(event: MouseEvent, worktree: Worktree): void {
  openMenu(event, worktreeLabel(worktree), worktreeActions(worktree))
}
