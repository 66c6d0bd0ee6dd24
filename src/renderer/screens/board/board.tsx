import { Kanban, List, Play, Plus, PowerOff, SearchX } from 'lucide-react'
import { useEffect } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { COLUMNS } from '../../../shared/session'
import { arrange, type Arrangement } from '../../common/board/arrangement'
import { filtered, release, selectCard, setFilter, useBoard, useBoardLayout } from '../../common/board/board-state'
import { BoardViews } from '../../common/board/board-views'
import { runCommand } from '../../common/commands'
import { ActionButton } from '../../common/sessions/action-button'
import { isInterrupted, resumeInterrupted } from '../../common/sessions/fleet-actions'
import { useEngineState } from '../../engine/store'
import { Button, IconButton } from '../../ui/button'
import { Select } from '../../ui/fields'
import { Banner, EmptyState, ScreenHeader, Title } from '../../ui/layout'
import { SearchBox } from '../../ui/search-box'
import { BoardColumn } from './board-column'
import { FirstRun } from './first-run'
import { SessionList } from './session-list'
import { useBoardKeys } from './use-board-keys'

function BoardHeader({ project }: { project: string }) {
  const query = useBoard((board) => board.query)
  const projects = useEngineState((state) => state.projects)
  const isList = useBoardLayout(({ layout }) => layout === 'list')
  return (
    <ScreenHeader>
      <span className="contents max-[1000px]:*:sr-only">
        <Title>Mission Control</Title>
      </span>
      <BoardViews />
      <span className="-mr-2 ml-auto" />
      <SearchBox
        label="Filter sessions"
        placeholder="Filter"
        query={query}
        onQuery={(typed) => setFilter({ query: typed })}
        onLeave={selectFirst}
      />
      <Select
        aria-label="Filter by project"
        className="max-w-40"
        value={project}
        options={[
          { value: '', label: 'All projects' },
          ...projects.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={(chosen) => setFilter({ project: chosen })}
      />
      <IconButton
        icon={List}
        label="Compact list"
        aria-pressed={isList}
        className="aria-pressed:bg-raised aria-pressed:text-ink"
        onClick={() => useBoardLayout.setState({ layout: isList ? 'cards' : 'list' })}
      />
      <Button primary icon={Plus} onClick={() => runCommand('new-session')}>
        <span>
          New <span className="max-[1100px]:sr-only">session</span>
        </span>
      </Button>
    </ScreenHeader>
  )
}

function Columns({ columns }: { columns: Arrangement }) {
  useBoardKeys(COLUMNS.map((column) => columns[column]))
  useEffect(() => {
    // A column is not told that the pointer has left if the button under it has gone meanwhile.
    function releaseIfOutside({ target }: PointerEvent): void {
      if (useBoard.getState().hold && target instanceof Element && !target.closest('[data-holds-cards]')) release()
    }
    document.addEventListener('pointerover', releaseIfOutside)
    return () => (document.removeEventListener('pointerover', releaseIfOutside), release())
  }, [])

  return (
    <div className="grid min-h-0 flex-1 grid-cols-[1.2fr_1fr_1fr_1fr] px-2.75">
      {COLUMNS.map((column) => (
        <BoardColumn key={column} columns={columns} column={column} />
      ))}
    </div>
  )
}

function NoCards() {
  useBoardKeys([])
  return null
}

function selectFirst(): void {
  const first = document.querySelector<HTMLElement>('[data-card]')?.dataset.card
  if (first) selectCard(first)
}

function MissionControl() {
  const { sessions, projects } = useEngineState((state) => state)
  const filter = useBoard(useShallow(({ query, project }) => ({ query, project })))
  const layout = useBoardLayout((state) => state.layout)
  const project = projects.some(({ id }) => id === filter.project) ? filter.project : ''
  const shown = filtered(sessions, projects, filter)
  const interrupted = sessions.filter(isInterrupted).length

  return (
    <>
      <BoardHeader project={project} />
      {sessions.length === 0 && (
        <EmptyState
          icon={Kanban}
          title="No sessions yet"
          text="Give an agent a task. It gets a worktree and a branch of its own, and its card here shows when it needs you."
        >
          <Button icon={Plus} onClick={() => runCommand('new-session')}>
            Start your first session
          </Button>
        </EmptyState>
      )}
      {sessions.length > 0 && shown.length === 0 && (
        <EmptyState
          icon={SearchX}
          title="No session matches"
          text="The filter reads names, branches, agents, prompts and summaries."
        >
          <Button onClick={() => setFilter({ query: '', project: '' })}>Show all sessions</Button>
        </EmptyState>
      )}
      {shown.length === 0 ? (
        <NoCards />
      ) : layout === 'list' ? (
        <SessionList columns={arrange(shown)} />
      ) : (
        <Columns columns={arrange(shown)} />
      )}
      {interrupted > 0 && (
        <Banner
          icon={PowerOff}
          title={interrupted === 1 ? '1 session was interrupted' : `${interrupted} sessions were interrupted`}
          text="Resuming continues the same conversation."
        >
          <ActionButton small primary action={{ title: 'Resume all', icon: Play, run: resumeInterrupted }} />
        </Banner>
      )}
    </>
  )
}

export function Board() {
  const isFirstRun = useEngineState(({ projects, sessions }) => projects.length + sessions.length === 0)
  return isFirstRun ? <FirstRun /> : <MissionControl />
}
