import { useState } from 'react'
import { closeDialog, useNavigation, viewedSession } from '../app/navigation'
import { call } from '../engine/connection'
import { useAnswer } from '../engine/use-answer'
import { Button } from '../ui/button'
import { Dialog, DialogFooter } from '../ui/dialog'
import { Loading } from '../ui/layout'
import { Problem } from '../ui/text'
import { useWork } from '../ui/use-work'
import { spellOutHidden } from './hidden-characters'
import { engineState } from '../engine/store'
import { openRun } from '../sessions/session-actions'
import { attempt } from '../ui/toasts'
import { findWorktree } from './worktree-state'

export function ApproveCommands() {
  const [where, setWhere] = useState(() => ({ worktree: useNavigation.getState().subject ?? undefined }))
  const { value, error } = useAnswer('project.commands', where)
  const { busy, problem, start } = useWork()
  const file = value?.file
  async function approve(hash: string) {
    const session = viewedSession()
    // With no set-up waiting, it was Run that asked.
    const isForRun = findWorktree(engineState(), where.worktree)?.setup === null
    try {
      const { run } = await call('project.trust', { ...where, hash })
      closeDialog()
      if (isForRun && run && session && session.worktreeId === where.worktree) attempt(() => openRun(session))
    } catch (refusal) {
      // It has probably changed since it was read, so show what it holds now.
      setWhere({ ...where })
      throw refusal
    }
  }
  return (
    <Dialog title="Approve sennit.toml" onClose={closeDialog}>
      <div className="grid gap-3 p-4 pt-2">
        {!value && !error && <Loading>Reading the file…</Loading>}
        {value && !file && <p className="text-muted">This worktree has no sennit.toml.</p>}
        {file && (
          <>
            <code className="text-xs wrap-anywhere text-muted select-text">{file.path}</code>
            {/* No scroll box of its own: the button comes only after the last line. */}
            <pre className="rounded-lg border bg-canvas px-3 py-2.5 text-xs leading-5 wrap-anywhere whitespace-pre-wrap select-text">
              {spellOutHidden(file.content)}
            </pre>
          </>
        )}
        <Problem>{problem ?? error ?? file?.problem}</Problem>
      </div>
      <DialogFooter>
        <span className="text-xs text-muted">These commands run as you. Any change to the file asks again.</span>
        <Button primary busy={busy} disabled={!file} onClick={() => file && start(() => approve(file.hash))}>
          Approve
        </Button>
      </DialogFooter>
    </Dialog>
  )
}
