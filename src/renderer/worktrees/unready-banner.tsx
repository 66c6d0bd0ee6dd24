import { CircleX, FolderX, Hourglass, ShieldQuestion } from 'lucide-react'
import type { Worktree } from '../../shared/project'
import { ActionButton } from '../sessions/action-button'
import { Banner } from '../ui/layout'
import { remedies } from './worktree-actions'

function noticeFor({ missing, setup, path }: Worktree) {
  if (missing) {
    const text = `Repair checks \`${path}\` out again, with its commits and what was staged.`
    return { failed: true, icon: FolderX, title: 'The folder is missing', text }
  }
  if (setup === 'failed') {
    return { failed: true, icon: CircleX, title: 'Set-up failed', text: 'Retry it, or skip it to work without.' }
  }
  if (setup === 'approval') {
    const text = "Nothing in this repository's sennit.toml runs until you have read it."
    return { icon: ShieldQuestion, title: 'Set-up needs your approval', text }
  }
  return { icon: Hourglass, title: 'Setting up', text: 'Agents start here when it has finished.' }
}

export function UnreadyBanner({ worktree }: { worktree: Worktree }) {
  return (
    <Banner {...noticeFor(worktree)}>
      {remedies(worktree).map((action, index) => (
        <ActionButton key={action.title} small primary={index === 0} action={action} />
      ))}
    </Banner>
  )
}
