import { useCallback, useLayoutEffect, useRef, useState } from 'react'
import { grouped } from '../../../shared/grouped'
import { COLUMNS, type Session } from '../../../shared/session'
import { cardTowards, type Arrangement } from '../../common/board/arrangement'
import { useBoard, useBoardLayout, type Grouping } from '../../common/board/board-state'
import { ActionButton } from '../../common/sessions/action-button'
import { useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { LongList } from '../../ui/long-list'
import { usePlainKeys } from '../../ui/plain-key'
import { Segments } from '../../ui/segments'
import { bulkActions } from './bulk-actions'
import { SessionRow } from './session-row'
import { useBoardKeys } from './use-board-keys'

const GROUPINGS: { value: Grouping; label: string }[] = [
  { value: 'project', label: 'By project' },
  { value: 'epic', label: 'By epic' },
]

interface Group {
  id: string
  title: string
  sessions: Session[]
}

/** By title, with the sessions that belong to none last. Within a group, those that need you come first. */
function useGroups(columns: Arrangement, grouping: Grouping): Group[] {
  const projects = useEngineState((state) => state.projects)
  const { value: epics } = useAnswer('session.epics', grouping === 'epic' ? {} : null, {
    outdatedBy: ({ type }) => type === 'session:created' || type.startsWith('document:'),
    delayMs: 300,
  })
  function groupOf({ id, projectId }: Session) {
    const [project, epic] = [projects.find((each) => each.id === projectId), epics?.[id]]
    if (grouping === 'epic')
      return epic ? { id: `${projectId} ${epic.slug}`, title: epic.title } : { id: '', title: 'No epic' }
    return { id: project?.id ?? '', title: project?.name ?? 'No repository' }
  }
  const all = COLUMNS.flatMap((column) => columns[column])
  return [...grouped(all, (session) => groupOf(session).id).values()]
    .flatMap((sessions) => (sessions[0] ? { ...groupOf(sessions[0]), sessions } : []))
    .toSorted((a, b) => Number(!a.id) - Number(!b.id) || a.title.localeCompare(b.title))
}

const withAll = (set: ReadonlySet<string>, ids: string[], isOn: boolean) =>
  new Set(isOn ? [...set, ...ids] : [...set].filter((id) => !ids.includes(id)))

/** Which rows are ticked. One that the filter hides does not count, so no action reaches what cannot be seen. */
function useTicks(rows: Session[]) {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set())
  const order = useRef<string[]>([])
  const anchor = useRef('')
  useLayoutEffect(() => {
    order.current = rows.map(({ id }) => id)
  })
  const setAll = (ids: string[], isOn: boolean) => setTicked((before) => withAll(before, ids, isOn))
  const tick = useCallback((id: string, extending: boolean) => {
    const ends = [order.current.indexOf(anchor.current), order.current.indexOf(id)]
    const range = extending && !ends.includes(-1) && order.current.slice(Math.min(...ends), Math.max(...ends) + 1)
    setTicked((before) => (range ? withAll(before, range, true) : withAll(before, [id], !before.has(id))))
    anchor.current = id
  }, [])
  return { ticked, chosen: rows.filter(({ id }) => ticked.has(id)), tick, setAll }
}

/** One line for each session, for when there are more than the columns can show. */
export function SessionList({ columns }: { columns: Arrangement }) {
  const grouping = useBoardLayout((state) => state.grouping)
  const selected = useBoard((board) => board.selected)
  const groups = useGroups(columns, grouping)
  const rows = groups.flatMap(({ sessions }) => sessions)
  const { ticked, chosen, tick, setAll } = useTicks(rows)
  const actions = chosen.length > 0 ? bulkActions(chosen) : undefined

  // This listens before the board's keys do, which move the selection.
  usePlainKeys((event) => {
    const { key, shiftKey, target } = event
    const id = target instanceof HTMLElement && target.dataset.card
    const next = id && shiftKey && cardTowards([rows], id, key)
    if (next) setAll([id, next.id], true)
    if (key === 'Escape') setAll([...ticked], false)
    if (key !== ' ' || !id) return
    event.preventDefault()
    tick(id, shiftKey)
  })
  useBoardKeys([rows], { actions })

  const tickFor = (label: string, sessions: Session[]) => (
    <input
      type="checkbox"
      aria-label={label}
      checked={sessions.every(({ id }) => ticked.has(id))}
      onChange={({ target }) => {
        setAll(
          sessions.map(({ id }) => id),
          target.checked,
        )
        // A field keeps the plain keys to itself, and they are for what has just been selected.
        target.blur()
      }}
    />
  )

  return (
    <>
      <div
        role="toolbar"
        aria-label="Selection"
        className="flex min-h-11 shrink-0 flex-wrap items-center gap-2 border-b px-5 py-2"
      >
        {tickFor('Select all', rows)}
        <span className="shrink-0 text-xs text-muted">
          {chosen.length > 0 ? `${chosen.length} selected` : 'Space selects a row'}
        </span>
        {actions?.map((action) => (
          <ActionButton key={action.title} small action={action} />
        ))}
        <span className="ml-auto" />
        <Segments
          label="Grouping"
          value={grouping}
          options={GROUPINGS}
          onChange={(each) => useBoardLayout.setState({ grouping: each })}
        />
      </div>
      <div className="flex flex-1 flex-col overflow-y-auto px-3 pb-3 contain-strict">
        <LongList<Group | Session>
          items={groups.flatMap((group) => [group, ...group.sessions])}
          keyOf={(item) => ('sessions' in item ? `group ${item.id}` : item.id)}
          itemHeight={30}
          selected={selected}
        >
          {(item) =>
            'sessions' in item ? (
              <h2 className="flex h-9 items-end gap-2 px-2 pb-1.5 font-semibold *:first:mb-0.75">
                {tickFor(`Select all of ${item.title}`, item.sessions)}
                <span className="truncate">{item.title}</span>
                <span className="font-normal text-muted tabular-nums">{item.sessions.length}</span>
              </h2>
            ) : (
              <SessionRow
                session={item}
                isSelected={item.id === selected}
                isTicked={ticked.has(item.id)}
                onTick={tick}
              />
            )
          }
        </LongList>
      </div>
    </>
  )
}
