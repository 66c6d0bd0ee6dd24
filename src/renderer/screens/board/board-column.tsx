import { Inbox } from 'lucide-react'
import type { Column } from '../../../shared/session'
import { COLUMN_LOOKS } from '../../common/sessions/status'
import { isReadyToLand, landDone } from '../../common/sessions/finishing'
import { runCommand } from '../../common/commands'
import { Button, IconButton } from '../../ui/button'
import { LongList } from '../../ui/long-list'
import { slotsOf, type Arrangement } from '../../common/board/arrangement'
import { holdCard, release, useBoard } from '../../common/board/board-state'
import { Card } from './card'

const WHEN_EMPTY: Record<Column, string> = {
  attention: 'Nobody needs you',
  running: 'Nothing is running',
  done: 'Nothing to review',
  idle: 'Nothing is idle',
}

/** With a lower estimate the list would grow as its end came into view, and End would stop short. */
const CARD_HEIGHT = 104

export function BoardColumn({ columns, column }: { columns: Arrangement; column: Column }) {
  const { hold, selected } = useBoard()
  const { label, icon: Icon, color } = COLUMN_LOOKS[column]
  const slots = slotsOf(columns, column, hold)
  return (
    <section aria-label={label} className="@container flex min-h-0 min-w-0 flex-col">
      <div className="flex h-11 shrink-0 items-center justify-between pr-1.25 pl-2.5">
        <h2 className="flex items-center gap-1.5 font-semibold whitespace-nowrap">
          <Icon className={color} />
          {label}
          <span className="ml-0.5 font-normal text-muted tabular-nums">{columns[column].length}</span>
        </h2>
        {column === 'done' && (
          <span className="flex items-center gap-1">
            {columns.done.filter(isReadyToLand).length > 1 && (
              <Button small onClick={() => landDone(columns.done)}>
                Land all
              </Button>
            )}
            {columns.done.length > 0 && (
              <IconButton
                icon={Inbox}
                label="Go through them (Q)"
                className="@max-[190px]:hidden"
                onClick={() => runCommand('review')}
              />
            )}
          </span>
        )}
      </div>
      {/* Cards stay still while the pointer crosses a gap too, or the card that it is reaching for could jump away. */}
      <div
        className="flex flex-1 flex-col gap-2 overflow-y-auto px-1.25 pb-3 contain-strict"
        data-holds-cards
        onPointerLeave={release}
        onPointerMove={({ currentTarget, clientY }) => {
          if (clientY > (currentTarget.lastElementChild?.getBoundingClientRect().bottom ?? 0)) release()
        }}
      >
        {slots.length === 0 && (
          <p className="rounded-lg border border-dashed px-2 py-6 text-center text-xs text-muted">
            {WHEN_EMPTY[column]}
          </p>
        )}
        <LongList items={slots} keyOf={({ id }) => id} itemHeight={CARD_HEIGHT} gap={8} selected={selected}>
          {({ id, session, height }) => (
            <div
              data-slot={`${column} ${id}`}
              className="flex shrink-0 flex-col"
              style={id === hold?.id ? { minHeight: height } : { height: height || undefined }}
              onPointerMove={() => session && holdCard(id, column, slots)}
              // Scrolling brings another card under a pointer that has not moved.
              onPointerEnter={() => hold && session && holdCard(id, column, slots)}
            >
              {session ? (
                <Card session={session} column={column} isSelected={id === selected} />
              ) : (
                <div className="flex-1 rounded-lg border border-dashed" />
              )}
            </div>
          )}
        </LongList>
      </div>
    </section>
  )
}
