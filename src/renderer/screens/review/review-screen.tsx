// oxlint-disable jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll a long prompt or reply
import clsx from 'clsx'
import { CheckCheck, FileDiff, Workflow } from 'lucide-react'
import { useEffect, useLayoutEffect, useState, type ReactNode } from 'react'
import { counted } from '../../../shared/counted'
import type { Session } from '../../../shared/session'
import { setScope, useChangesShown } from '../../common/changes/changes-state'
import { ChangesView } from '../../common/changes/changes-view'
import { ReplyBox } from '../../common/changes/reply-box'
import { useChanges, useVersions } from '../../common/changes/use-changes'
import { LiveCheckOutput } from '../../common/sessions/checks'
import { useFinish } from '../../common/sessions/finishing'
import { LandingChip } from '../../common/sessions/landing-chips'
import { SessionChips } from '../../common/sessions/session-chips'
import { StatusIcon } from '../../common/sessions/status'
import { useMarkRead } from '../../common/sessions/use-mark-read'
import { useWords } from '../../common/sessions/use-words'
import { useAgentLabel, useEngineState } from '../../engine/store'
import { Button } from '../../ui/button'
import { focusOnceThere } from '../../ui/focus'
import { EmptyState, Pending, ScreenHeader, Title } from '../../ui/layout'
import { Markdown } from '../../ui/markdown'
import { usePlainKeys } from '../../ui/plain-key'
import { REACTION_MS } from '../../ui/stray-input'
import { Chip, Key } from '../../ui/text'
import { attempt } from '../../ui/toasts'
import { decisionsOn, treesOf } from './decisions'
import { useQueue, type Queue } from './use-queue'

const ALIASES: Record<string, string> = { ArrowRight: 'S', ArrowLeft: 'B' }
const FILE_IN_VIEW = '[aria-label="Changed files"] [aria-current=true]'

function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur()
  focusOnceThere(FILE_IN_VIEW)
}

/** Holds what a session's review will ask for first, so that it is there as soon as the user steps on. */
function Prefetch({ session }: { session: Session }) {
  const { files } = useChanges(session)
  const chosen = useChangesShown((shown) => shown[session.id]?.file)
  useVersions(session, files.find(({ key }) => key === chosen) ?? files[0])
  useWords(session)
  useFinish(session)
  return null
}

/** True until what is to be decided on has been on screen for long enough to be noticed. */
function useIsTooNew(shown: string | undefined): boolean {
  const [noticed, setNoticed] = useState<string>()
  useEffect(() => {
    const timer = setTimeout(() => setNoticed(shown), REACTION_MS)
    return () => clearTimeout(timer)
  }, [shown])
  return shown === undefined || shown !== noticed
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="flex min-h-0 min-w-0 flex-col gap-1">
      <h3 className="text-[11px] font-semibold tracking-wider text-muted uppercase">{title}</h3>
      {children}
    </section>
  )
}

function Review({ session, queue }: { session: Session; queue: Queue }) {
  const { id, check } = session
  const { prompt, reply } = useWords(session)
  const project = useEngineState(({ projects }) => projects.find((each) => each.id === session.projectId)?.name)
  const agent = useAgentLabel(session.agent)
  const { repos, error } = useChanges(session)
  const decisions = decisionsOn(session, queue, repos, useFinish(session))
  const isTooNew = useIsTooNew(session.repo ? (error ?? (repos && treesOf(repos))) : '')
  const onCommented = () => queue.leave(session)
  useMarkRead(session)
  // A checkpoint that was looked at earlier must not pass for all that would land.
  useLayoutEffect(() => setScope({ id }), [id])
  useEffect(() => focusOnceThere(FILE_IN_VIEW), [])
  usePlainKeys((event) => {
    const decision = decisions.find(({ cardKey }) => cardKey === (ALIASES[event.key] ?? event.key.toUpperCase()))
    if (!decision) return
    event.preventDefault()
    if (!event.repeat && !(decision.isFinal && isTooNew)) attempt(decision.run)
  })

  return (
    // oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- the diff and the fields keep plain keys to themselves until Escape
    <div className="flex min-h-0 flex-1 flex-col" onKeyDown={({ key }) => key === 'Escape' && leaveField()}>
      <ScreenHeader>
        <StatusIcon session={session} />
        <Title>{session.name}</Title>
        <span className="mr-auto min-w-0 truncate text-xs text-muted">
          {[project, agent].filter(Boolean).join(' · ')}
        </span>
        {queue.unblocks > 0 && <Chip icon={Workflow}>Unblocks {queue.unblocks}</Chip>}
        <LandingChip session={session} />
        <SessionChips session={session} />
        <span className="ml-2 shrink-0 text-xs text-muted">
          {queue.ahead.length > 0 ? `${queue.ahead.length} more` : 'The last one'}
        </span>
      </ScreenHeader>
      <div className="grid max-h-[34%] shrink-0 auto-cols-fr grid-flow-col grid-rows-[minmax(0,1fr)] gap-5 border-b px-4 py-3">
        <h2 className="sr-only">Review</h2>
        <Part title="Asked">
          <p tabIndex={0} className="overflow-y-auto wrap-anywhere whitespace-pre-wrap select-text">
            {prompt ?? session.summary ?? 'It was started without a prompt.'}
          </p>
        </Part>
        <Part title="Reply">
          <div tabIndex={0} className="overflow-y-auto">
            <Markdown text={reply ?? 'It gave no reply.'} />
          </div>
          <ReplyBox session={session} hint="Comment or reply…" onSent={onCommented} onLeave={leaveField} />
        </Part>
        {check && check.state !== 'passed' && (
          <Part title="Check">
            <p className="text-xs text-muted">{check.text}</p>
            <LiveCheckOutput key={check.state} session={id} source="check.output" />
          </Part>
        )}
      </div>
      {session.repo ? (
        <ChangesView session={session} onCommented={onCommented} />
      ) : (
        <EmptyState icon={FileDiff} title="No changes" text="It works in no repository." />
      )}
      <div
        role="toolbar"
        aria-label="Decide"
        data-too-new={isTooNew || undefined}
        className="flex shrink-0 flex-wrap gap-1.5 border-t bg-panel px-4 py-2"
      >
        {decisions.map(({ title, icon, cardKey, isMain, isFinal, run }) => (
          <Button key={title} small primary={isMain} icon={icon} onClick={() => attempt(run)}>
            {title}
            <span className={clsx('flex', isFinal && 'in-data-too-new:invisible')}>
              <Key>{cardKey}</Key>
            </span>
          </Button>
        ))}
      </div>
    </div>
  )
}

function QueueEnd({ queue: { skipped, restart, back } }: { queue: Queue }) {
  usePlainKeys(({ key }) => (ALIASES[key] ?? key.toUpperCase()) === 'B' && back?.())
  return (
    <>
      <ScreenHeader>
        <Title>Review queue</Title>
      </ScreenHeader>
      <EmptyState
        icon={CheckCheck}
        title={skipped > 0 ? `${counted(skipped, 'session')} left` : 'Nothing to review'}
        text="Each session that finishes comes here, with its reply, its check and its diff."
      >
        {skipped > 0 && <Button onClick={restart}>Go through them again</Button>}
      </EmptyState>
    </>
  )
}

export function ReviewScreen() {
  const queue = useQueue()
  const { current, ahead } = queue
  if (!current) return queue.isLoaded ? <QueueEnd queue={queue} /> : <Pending error={queue.error} />
  return (
    <>
      <Review key={current.id} session={current} queue={queue} />
      {ahead[0] && <Prefetch key={ahead[0].id} session={ahead[0]} />}
    </>
  )
}
