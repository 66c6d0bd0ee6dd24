// oxlint-disable jsx-a11y/no-noninteractive-element-interactions, jsx-a11y/click-events-have-key-events -- a card holds buttons, so it cannot be one; the board handles its keys
import clsx from 'clsx'
import {
  ArrowRight,
  CornerDownRight,
  Ellipsis,
  FolderX,
  GitBranch,
  Link,
  ListChecks,
  Mail,
  Moon,
  Pause,
} from 'lucide-react'
import { memo } from 'react'
import { isOpen } from '../../../shared/pull-request'
import { awaitsReview, columnOf, type Column, type Session } from '../../../shared/session'
import { useBoard } from '../../common/board/board-state'
import { useLinkDragAndDrop } from '../../common/links/drag-and-drop'
import { openSession } from '../../common/navigation'
import { PullRequestActions } from '../../common/pull-requests/pull-request-actions'
import { PullRequestChip } from '../../common/pull-requests/pull-request-chip'
import { usePullRequestOf } from '../../common/pull-requests/pull-requests-state'
import { ActionButton } from '../../common/sessions/action-button'
import { useFinish } from '../../common/sessions/finishing'
import { ConflictChips, LandingChip } from '../../common/sessions/landing-chips'
import { Reply } from '../../common/sessions/reply'
import { openSessionMenu, reviewChanges, sessionActions } from '../../common/sessions/session-actions'
import { SessionChips } from '../../common/sessions/session-chips'
import { SessionName } from '../../common/sessions/session-name'
import { COLUMN_LOOKS, hasFailed, StatusIcon, whyStopped } from '../../common/sessions/status'
import { shortSlug } from '../../common/tasks/task-looks'
import { openDocument } from '../../common/tasks/tasks-state'
import { findWorktree, hasChangedFiles, useUnreadyWorktree } from '../../common/worktrees/worktree-state'
import { findSession, useAgentLabel, useEngineState } from '../../engine/store'
import { Age } from '../../ui/age'
import { Button, IconButton } from '../../ui/button'
import { DiffSize } from '../../ui/diff-size'
import { Chip, Key } from '../../ui/text'
import { Request } from '../../common/sessions/request'
import { pauseInWords } from '../../../shared/pause'
import { ReplyBox } from '../../common/changes/reply-box'
import { UnreadMark } from './unread-mark'
import { useBoardItem } from './use-board-item'

/** What the agent is asking, doing or has done. */
function CardBody({ session }: { session: Session }) {
  const { attention, summary, activity, prompt, lastReply, finished, status } = session
  if (attention) return <Request session={session} attention={attention} isOnCard />
  if (session.pause) {
    return (
      <>
        <p>{pauseInWords(session)}</p>
        <p title={session.pause.text} className="line-clamp-2 text-xs text-muted">
          {session.pause.text}
        </p>
      </>
    )
  }
  const isWorking = status === 'running'
  const reply = finished && !isWorking ? (session.closingQuestion ?? lastReply) : null
  const headline = reply ?? summary ?? prompt?.trim().split('\n\n')[0]
  return (
    <>
      {summary && summary !== headline && <p className="line-clamp-2 text-muted">{summary}</p>}
      {headline && (
        <p
          className={clsx(
            session.closingQuestion ? 'line-clamp-12' : 'line-clamp-3',
            !isWorking && !finished && 'text-muted',
          )}
        >
          {reply ? <Reply>{reply}</Reply> : headline}
        </p>
      )}
      {activity && status !== 'stopped' && <code className="truncate text-xs text-muted">{activity}</code>}
    </>
  )
}

function WorktreeChips({ session }: { session: Session }) {
  const changes = useEngineState((state) =>
    session.mirrorOf ? null : findWorktree(state, session.worktreeId)?.changes,
  )
  const count = useEngineState(
    (state) => session.links.filter(({ worktreeId }) => findWorktree(state, worktreeId)).length,
  )
  return (
    <>
      {changes && changes.files > 0 && (
        <button
          title="Review the changes"
          className="flex hover:underline"
          onClick={(event) => (event.stopPropagation(), reviewChanges(session))}
        >
          <DiffSize {...changes} />
        </button>
      )}
      {count > 0 && <Chip icon={Link}>{count} linked</Chip>}
    </>
  )
}

function SessionTaskChip({ session: { task, projectId } }: { session: Session }) {
  if (!task || !projectId) return null
  return (
    <button
      title="Open the task"
      className="flex max-w-full *:hover:text-ink"
      onClick={(event) => (event.stopPropagation(), openDocument(projectId, task))}
    >
      <Chip icon={ListChecks}>{shortSlug(task)}</Chip>
    </button>
  )
}

const stopReplying = () => useBoard.setState({ replyingTo: undefined })

interface CardProps {
  session: Session
  /** The column that shows the card. A card under the pointer stays there even when it belongs in another. */
  column: Column
  isSelected: boolean
}

export const Card = memo(function Card({ session, column, isSelected }: CardProps) {
  const { id, name, branch, attention } = session
  const { element, item } = useBoardItem(session, isSelected)
  const isReplying = useBoard((board) => board.replyingTo === id)
  const agent = useAgentLabel(session.agent)
  const project = useEngineState(({ projects }) => projects.find((each) => each.id === session.projectId)?.name)
  const parent = useEngineState((state) => findSession(state, session.parent)?.name)
  const unready = useUnreadyWorktree(session.worktreeId)
  // Land comes and goes with the worktree's changes, which are measured some time after the session's last event.
  useEngineState((state) => hasChangedFiles(state, session.worktreeId))
  const finish = useFinish(session)
  const pullRequest = usePullRequestOf(session.worktreeId)
  // An open pull request has buttons of its own.
  const buttons = sessionActions(session, pullRequest && isOpen(pullRequest) ? undefined : finish).filter(
    ({ buttonOn }) => buttonOn?.includes('card'),
  )
  // A branch named after its session says nothing new.
  const place = [project ?? 'No repository', branch !== name && branch].filter(Boolean).join(' / ')
  const isAsking = attention !== null && !hasFailed(session)
  const home = columnOf(session)
  useLinkDragAndDrop(element, session)

  return (
    <article
      {...item}
      className={clsx(
        'group relative flex flex-1 scroll-m-2 flex-col gap-1.5 overflow-hidden rounded-lg border bg-card p-3 wrap-anywhere -outline-offset-2 data-dropping:border-accent *:shrink-0',
        isAsking ? 'border-attention/45 hover:border-attention' : 'hover:border-edge',
      )}
      onClick={() => openSession(id)}
    >
      <div className="flex items-center gap-1.5">
        <StatusIcon session={session} className="@max-[210px]:hidden" />
        <h3 title={name} className="flex min-w-0 flex-1 font-semibold">
          <SessionName session={session} />
        </h3>
        <UnreadMark session={session} />
        <IconButton
          icon={Ellipsis}
          label={`Actions for ${name}`}
          className="invisible absolute top-2.5 right-2 bg-card group-focus-within:visible group-hover:visible"
          onClick={(event) => openSessionMenu(event, session)}
        />
      </div>
      <p className="flex items-center gap-1.5 text-xs text-muted">
        <GitBranch className="mx-px size-3 @max-[210px]:hidden" />
        <span className="flex-1 truncate">{place}</span>
        <span className="max-w-[45%] truncate @max-[210px]:hidden">{agent} ·</span>
        <span className="-ml-0.5 shrink-0">
          <Age since={session.changedAt} />
        </span>
      </p>
      <CardBody session={session} />
      {awaitsReview(session) && (session.closingQuestion || isReplying) && (
        <ReplyBox
          session={session}
          hint="Reply…"
          onSent={stopReplying}
          onLeave={() => (element.current?.focus(), stopReplying())}
        />
      )}
      <div className="mt-0.5 flex flex-wrap items-center gap-1.5 empty:hidden">
        {isAsking && !unready && !attention.answerable && (
          <Button small onClick={() => openSession(id)}>
            Open <Key>↵</Key>
          </Button>
        )}
        {buttons.map((action) => (
          <ActionButton key={action.title} small action={action} />
        ))}
        <PullRequestActions session={session} />
        {session.asleep && (
          <Chip
            icon={Moon}
            title="Its agent was ended to save memory. Opening it or a message wakes it where it left off."
          >
            Asleep
          </Chip>
        )}
        {session.status === 'stopped' && !attention && <Chip icon={Pause}>{whyStopped(session)}</Chip>}
        {unready?.missing && !attention && <Chip icon={FolderX}>Folder missing</Chip>}
        <SessionTaskChip session={session} />
        <WorktreeChips session={session} />
        <LandingChip session={session} />
        <PullRequestChip session={session} />
        {session.queuedMessages > 0 && <Chip icon={Mail}>{session.queuedMessages} queued</Chip>}
        <SessionChips session={session} />
        {parent && <Chip icon={CornerDownRight}>from {parent}</Chip>}
        {home !== column && <Chip icon={ArrowRight}>Moves to {COLUMN_LOOKS[home].label}</Chip>}
        <ConflictChips session={session} />
      </div>
    </article>
  )
})
