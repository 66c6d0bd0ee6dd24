import { Eye, GitBranch, Link, Pencil, X } from 'lucide-react'
import { counted } from '../../../shared/counted'
import type { Session } from '../../../shared/session'
import { openDialog, openSession, openWorktree } from '../../common/navigation'
import { call } from '../../engine/connection'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { StatusIcon } from '../../common/sessions/status'
import { Button, IconButton } from '../../ui/button'
import { DiffSize } from '../../ui/diff-size'
import { ROW } from '../../ui/layout'
import { attempt } from '../../ui/toasts'
import { useLiveChanges } from '../../common/changes/use-live-changes'
import { findWorktree, worktreeLabel } from '../../common/worktrees/worktree-state'
import { unlink } from '../../common/links/link-actions'

function LinkedWorktree({ session, worktreeId, write }: { session: Session; worktreeId: string; write: boolean }) {
  const worktree = useEngineState((state) => findWorktree(state, worktreeId))
  const project = useEngineState(({ projects }) => projects.find(({ id }) => id === worktree?.projectId)?.name)
  const owner = useEngineState(({ sessions }) => sessions.find((each) => each.worktreeId === worktreeId))
  const { value: note } = useAnswer(
    'notes.get',
    { worktree: worktreeId, peek: true },
    { outdatedBy: (event) => event.type === 'note:changed' && event.worktreeId === worktreeId },
  )
  useLiveChanges(worktreeId)
  if (!worktree) return null
  const label = [project, worktree.branch ?? worktreeLabel(worktree)].filter(Boolean).join(' / ')
  return (
    <li aria-label={label} className="grid grid-cols-1 gap-1.5 rounded-lg border bg-card p-2.5">
      <div className="flex items-center gap-1.5">
        {owner ? <StatusIcon session={owner} /> : <GitBranch className="text-muted" />}
        <button
          title={worktree.path}
          className="flex-1 truncate text-left font-semibold"
          onClick={() => (owner ? openSession(owner.id) : openWorktree(worktreeId))}
        >
          {label}
        </button>
        <IconButton
          icon={X}
          label={`Unlink ${label}`}
          onClick={() => attempt(() => unlink(session.id, worktreeId, write))}
        />
      </div>
      <div className="flex items-center gap-2 text-xs text-muted">
        {worktree.changes && <DiffSize {...worktree.changes} />}
        <span className="flex-1 truncate">{worktree.changes && counted(worktree.changes.files, 'file')}</span>
        <Button
          small
          icon={write ? Pencil : Eye}
          title={write ? 'Let it only read' : 'Let it edit there too'}
          disabled={session.mirrorOf !== null}
          onClick={() => attempt(() => call('link.add', { session: session.id, worktree: worktreeId, write: !write }))}
        >
          {write ? 'Can edit' : 'Read-only'}
        </Button>
      </div>
      {note?.text.trim() && (
        <details className="text-xs text-muted">
          <summary className="truncate">Notes: {note.text.trim().split('\n')[0]?.replace(/^#+ /, '')}</summary>
          <p className="mt-1 wrap-anywhere whitespace-pre-wrap select-text">{note.text.slice(0, 4000)}</p>
        </details>
      )}
    </li>
  )
}

/** The other end of links: the sessions that can read or edit this worktree. */
function LinkedFrom({ worktree }: { worktree: string }) {
  const linked = useEngineState((state) => state.sessions).flatMap((session) =>
    session.links.filter(({ worktreeId }) => worktreeId === worktree).map(({ write }) => ({ session, write })),
  )
  if (linked.length === 0) return null
  return (
    <section aria-label="Linked from">
      <h2 className="pb-1 font-semibold">Linked from</h2>
      {linked.map(({ session, write }) => (
        <button key={session.id} className={ROW} onClick={() => openSession(session.id)}>
          <StatusIcon session={session} />
          <span className="flex-1 truncate">{session.name}</span>
          <span className="text-xs text-muted">{write ? 'Can edit' : 'Read-only'}</span>
        </button>
      ))}
    </section>
  )
}

export function LinksPanel({ session }: { session: Session }) {
  return (
    <section aria-label="Linked worktrees" className="grid grid-cols-1 gap-2 px-3 pt-2.5">
      <div className="flex items-center justify-between">
        <h2 className="font-semibold">Linked worktrees</h2>
        <Button small icon={Link} onClick={() => openDialog('link', session.id)}>
          Link…
        </Button>
      </div>
      <ul className="grid grid-cols-1 gap-2 empty:hidden">
        {session.links.map((each) => (
          <LinkedWorktree key={each.worktreeId} session={session} {...each} />
        ))}
      </ul>
      <p className="rounded-lg border border-dashed border-edge py-2 text-center text-xs text-muted">
        Drop a worktree here to link it
      </p>
      <LinkedFrom worktree={session.worktreeId} />
    </section>
  )
}
