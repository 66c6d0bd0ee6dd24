// oxlint-disable jsx-a11y/no-noninteractive-element-interactions, jsx-a11y/click-events-have-key-events -- a row holds buttons, so it cannot be one; the list handles its keys
import clsx from 'clsx'
import { TriangleAlert } from 'lucide-react'
import { memo } from 'react'
import { headlineOf } from '../../../shared/headline'
import type { Session } from '../../../shared/session'
import { MachineChip } from '../../common/machines/machine-chip'
import { openSession } from '../../common/navigation'
import { CheckChip } from '../../common/sessions/checks'
import { LandingChip, useConflicts } from '../../common/sessions/landing-chips'
import { RivalsChip } from '../../common/sessions/rivals'
import { SessionName } from '../../common/sessions/session-name'
import { StatusIcon } from '../../common/sessions/status'
import { findWorktree } from '../../common/worktrees/worktree-state'
import { useEngineState } from '../../engine/store'
import { Age } from '../../ui/age'
import { DiffSize } from '../../ui/diff-size'
import { Chip } from '../../ui/text'
import { UnreadMark } from './unread-mark'
import { useBoardItem } from './use-board-item'

interface SessionRowProps {
  session: Session
  isSelected: boolean
  isTicked: boolean
  /** With `extending`, all rows from the last one that was ticked. */
  onTick: (id: string, extending: boolean) => void
}

export const SessionRow = memo(function SessionRow({ session, isSelected, isTicked, onTick }: SessionRowProps) {
  const { id, name } = session
  const { element, item } = useBoardItem(session, isSelected)
  const changes = useEngineState((state) =>
    session.mirrorOf ? null : findWorktree(state, session.worktreeId)?.changes,
  )
  const conflicts = useConflicts(session)
  return (
    <article
      {...item}
      className={clsx(
        'flex h-7.5 items-center gap-2 rounded-md px-2 -outline-offset-2',
        isTicked ? 'bg-accent/10' : 'hover:bg-card',
      )}
      onClick={({ shiftKey, metaKey, ctrlKey }) =>
        shiftKey || metaKey || ctrlKey ? onTick(id, shiftKey) : openSession(id)
      }
    >
      <input
        type="checkbox"
        aria-label={`Select ${name}`}
        tabIndex={-1}
        checked={isTicked}
        readOnly
        onClick={(event) => (event.stopPropagation(), onTick(id, event.shiftKey), element.current?.focus())}
      />
      <StatusIcon session={session} />
      <span className="flex w-44 shrink-0 items-center gap-1.5 font-medium">
        <SessionName session={session} />
        <UnreadMark session={session} />
      </span>
      <span className={clsx('min-w-0 flex-1 truncate', !session.attention && 'text-muted')}>{headlineOf(session)}</span>
      {conflicts.length > 0 && <Chip icon={TriangleAlert}>Conflicts</Chip>}
      <MachineChip session={session} />
      <RivalsChip session={session} />
      <LandingChip session={session} />
      <CheckChip session={session} />
      <span className="flex w-24 shrink-0 justify-end">
        {changes && changes.files > 0 && <DiffSize {...changes} />}
      </span>
      <span className="w-10 shrink-0 text-right text-xs text-muted">
        <Age since={session.changedAt} />
      </span>
    </article>
  )
})
