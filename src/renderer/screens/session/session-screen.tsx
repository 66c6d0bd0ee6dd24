import { Bot, CircleX, Hourglass, Pause, Play } from 'lucide-react'
import { useLayoutEffect, useRef } from 'react'
import { pauseInWords } from '../../../shared/pause'
import { agentNeedOf, type Session } from '../../../shared/session'
import { useLinkDrop } from '../../common/links/drag-and-drop'
import { replaceAddress, useNavigation } from '../../common/navigation'
import { ActionButton } from '../../common/sessions/action-button'
import { useShowsPanel } from '../../common/sessions/panel-state'
import { resume, sessionActions } from '../../common/sessions/session-actions'
import { hasFailed, whyStopped } from '../../common/sessions/status'
import { useMarkRead } from '../../common/sessions/use-mark-read'
import { activeTab, CHANGES_TAB, CONVERSATION_TAB, useBeside, useSessionView } from '../../common/sessions/view-state'
import { TerminalPane } from '../../common/terminal/terminal-pane'
import { UnreadyBanner } from '../../common/worktrees/unready-banner'
import { setupLog, useUnreadyWorktree } from '../../common/worktrees/worktree-state'
import { findSession, useEngineState } from '../../engine/store'
import { deferred } from '../../ui/deferred'
import { Banner, EmptyState } from '../../ui/layout'
import { SessionHeader } from './session-header'
import { TabBar } from './tab-bar'

// The editor is large, and the terminal must not wait for it.
const SidePanel = deferred(async () => (await import('./side-panel')).SidePanel)
const ChangesView = deferred(async () => (await import('../../common/changes/changes-view')).ChangesView)
const ConversationView = deferred(async () => (await import('./conversation/conversation-view')).ConversationView)
const DeletedSession = deferred(async () => (await import('./conversation/deleted-session')).DeletedSession)

function PausedBanner({ session }: { session: Session }) {
  const actions = sessionActions(session).filter(({ buttonOn }) => buttonOn?.includes('pause'))
  return (
    <Banner icon={Hourglass} title={pauseInWords(session) ?? ''} text={session.pause?.text ?? ''}>
      {actions.map((action) => (
        <ActionButton key={action.title} small action={action} />
      ))}
    </Banner>
  )
}

function StoppedBanner({ session }: { session: Session }) {
  const failure = hasFailed(session) ? agentNeedOf(session)?.text : undefined
  return (
    <Banner
      failed={failure !== undefined}
      icon={failure ? CircleX : Pause}
      title={failure ?? whyStopped(session)}
      text="This is its last screen. Resume continues in the same worktree."
    >
      <ActionButton small primary action={{ title: 'Resume', icon: Play, run: () => resume(session) }} />
    </Banner>
  )
}

function OpenSession({ session }: { session: Session }) {
  const unready = useUnreadyWorktree(session.worktreeId)
  const { isBeside } = useBeside()
  const terminal = activeTab(useSessionView(), session)
  const body = useRef<HTMLDivElement>(null)
  useLinkDrop(body, session)
  useMarkRead(session)
  const showsPanel = useShowsPanel()
  const isAgent = terminal === session.id
  const route = useNavigation((navigation) => navigation.route)
  useLayoutEffect(() => replaceAddress({ ...route, tab: isAgent ? undefined : terminal }), [route, isAgent, terminal])
  return (
    <>
      <SessionHeader session={session} />
      <div ref={body} className="flex min-h-0 flex-1 -outline-offset-2 outline-accent data-dropping:outline-2">
        <div className="flex min-w-0 flex-1 flex-col">
          <TabBar session={session} active={terminal} />
          {unready && <UnreadyBanner worktree={unready} />}
          {session.pause && <PausedBanner session={session} />}
          {isAgent && !unready?.missing && !session.pause && session.status === 'stopped' && (
            <StoppedBanner key={`stopped ${terminal}`} session={session} />
          )}
          {terminal === CHANGES_TAB ? (
            <ChangesView key={session.id} session={session} />
          ) : terminal === CONVERSATION_TAB ? (
            <ConversationView key={session.id} session={session} />
          ) : isAgent && unready?.setup && session.pid === null ? (
            <EmptyState icon={Bot} title="The agent has not started" text="It waits until its worktree is ready." />
          ) : (
            <TerminalPane
              key={terminal === setupLog(unready) ? `${terminal} ${unready?.setup}` : terminal}
              terminal={terminal}
              pid={isAgent ? session.pid : null}
            />
          )}
        </div>
        {isBeside && session.repo && (
          <div className="flex min-w-0 flex-1 border-l">
            <ChangesView key={session.id} session={session} />
          </div>
        )}
        {showsPanel && (
          <aside
            aria-label="Side panel"
            data-pane
            className="flex w-72 shrink-0 flex-col border-l bg-panel min-[1400px]:w-92"
          >
            <SidePanel session={session} />
          </aside>
        )}
      </div>
    </>
  )
}

export function SessionScreen() {
  const id = useNavigation(({ route }) => route.session ?? null)
  const session = useEngineState((state) => findSession(state, id))
  if (session) return <OpenSession session={session} />
  return <DeletedSession key={id} id={id} />
}
