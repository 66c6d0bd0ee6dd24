import type { Hunk } from '../../../shared/contract/changes'
import type { Session } from '../../../shared/session'
import { call } from '../../engine/connection'
import { toast, withProgress } from '../../ui/toasts'
import { setScope } from './changes-state'
import type { ListedFile } from './use-changes'

export async function goBack(session: Session, checkpoint: number): Promise<void> {
  const going = call('checkpoint.restore', { session: session.id, checkpoint })
  const { undo, note = '' } = await withProgress('Going back…', going)
  // Going back does not change a checkpoint's own diff, so the view switches to one that shows the result.
  setScope(session)
  if (undo === null) return toast({ text: `No file had to change to go back to checkpoint ${checkpoint}. ${note}` })
  toast({
    text: `Went back to checkpoint ${checkpoint}. ${note}`,
    action: { title: 'Undo', run: () => goBack(session, undo) },
  })
}

export async function discard(
  session: Session,
  { worktreeId, path, oldPath, version }: ListedFile,
  hunk?: Hunk,
): Promise<void> {
  const { undo, note = '' } = await call('changes.discard', {
    session: session.id,
    worktreeId,
    paths: [path],
    version,
    hunk,
  })
  if (undo === null) return toast({ text: `${path} did not have to change. ${note}` })
  const only = { worktreeId, paths: oldPath ? [oldPath, path] : [path] }
  toast({
    // An earlier Undo of this file would take this discard back too.
    about: `discard ${worktreeId} ${path}`,
    text: `Discarded ${hunk ? 'a hunk of' : 'the changes to'} ${path}. ${note}`,
    action: { title: 'Undo', run: () => call('checkpoint.restore', { session: session.id, checkpoint: undo, only }) },
  })
}
