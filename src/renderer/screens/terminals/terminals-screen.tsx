import clsx from 'clsx'
import { Bot, Columns2, X } from 'lucide-react'
import { useShallow } from 'zustand/react/shallow'
import { headlineOf } from '../../../shared/headline'
import type { Session } from '../../../shared/session'
import { openSession, openSideBySide, useNavigation } from '../../common/navigation'
import { StatusIcon } from '../../common/sessions/status'
import { useMarkRead } from '../../common/sessions/use-mark-read'
import { MOST_SIDE_BY_SIDE } from '../../common/sessions/view-state'
import { TerminalPane } from '../../common/terminal/terminal-pane'
import { useUnreadyWorktree } from '../../common/worktrees/worktree-state'
import { useEngineState } from '../../engine/store'
import { IconButton } from '../../ui/button'
import { Select } from '../../ui/fields'
import { EmptyState, ScreenHeader, Title } from '../../ui/layout'

const GRIDS = ['', 'grid-cols-1', 'grid-cols-2', 'grid-cols-2 min-[1500px]:grid-cols-3', 'grid-cols-2']

function Tile({ session, onClose }: { session: Session; onClose: () => void }) {
  const { id, name, pid } = session
  const unready = useUnreadyWorktree(session.worktreeId)
  useMarkRead(session)
  return (
    <div data-pane className="group flex min-h-0 min-w-0 flex-col bg-canvas ring ring-edge">
      <div className="flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-transparent bg-panel pr-1.5 pl-3 group-focus-within:border-accent">
        <StatusIcon session={session} />
        <h2 className="max-w-[60%] shrink-0 font-semibold">
          <button className="block max-w-full truncate hover:underline" onClick={() => openSession(id)}>
            {name}
          </button>
        </h2>
        <span className="flex-1 truncate text-xs text-muted">{headlineOf(session)}</span>
        <IconButton icon={X} label={`Take ${name} away`} onClick={onClose} />
      </div>
      {unready?.setup && pid === null ? (
        <EmptyState icon={Bot} title="The agent has not started" text="It waits until its worktree is ready." />
      ) : (
        <TerminalPane terminal={id} pid={pid} tileOf={name} />
      )}
    </div>
  )
}

export function TerminalsScreen() {
  const wanted = useNavigation(useShallow(({ route }) => [...new Set(route.sessions?.split('/'))]))
  const sessions = useEngineState((state) => state.sessions)
  const shown = wanted.flatMap((id) => sessions.filter((each) => each.id === id)).slice(0, MOST_SIDE_BY_SIDE)
  const ids = shown.map(({ id }) => id)
  const others = sessions.flatMap(({ id, name }) => (ids.includes(id) ? [] : { value: id, label: name }))
  return (
    <>
      <ScreenHeader>
        <Title>Side by side</Title>
        <Select
          aria-label="Add a session"
          className="ml-auto max-w-56"
          disabled={shown.length >= MOST_SIDE_BY_SIDE}
          value=""
          options={[{ value: '', label: 'Add a session…', disabled: true }, ...others]}
          onChange={(id) => openSideBySide([...ids, id])}
        />
      </ScreenHeader>
      {shown.length === 0 ? (
        <EmptyState
          icon={Columns2}
          title="No terminals yet"
          text="Add two to four sessions, or select them in the board's list."
        />
      ) : (
        <div className={clsx('grid min-h-0 flex-1 auto-rows-fr gap-px bg-panel', GRIDS[shown.length])}>
          {shown.map((session) => (
            <Tile
              key={session.id}
              session={session}
              onClose={() => openSideBySide(ids.filter((id) => id !== session.id))}
            />
          ))}
        </div>
      )}
    </>
  )
}
