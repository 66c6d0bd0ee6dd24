import { grouped } from '../../../shared/grouped'
import { byName, COLUMNS, columnOf, type Column, type Session } from '../../../shared/session'

export type Arrangement = Record<Column, Session[]>

/** The card under the pointer, and the place of each card down to it, as they were when the pointer arrived. */
export interface HeldCard {
  id: string
  column: Column
  places: { id: string; height: number }[]
}

/** A place in a column. One without a session is kept open for a card that has left. */
export interface Slot {
  id: string
  session?: Session
  height?: number
}

const oldestChangeFirst = (a: Session, b: Session) =>
  Number(a.changedAt > b.changedAt) - Number(a.changedAt < b.changedAt)

/** Rivals follow the first of them, in the order of their names. */
function withRivalsTogether(sessions: Session[]): Session[] {
  const groups = grouped(sessions, ({ id, rivalry }) => rivalry?.id ?? id)
  return [...groups.values()].flatMap((group) => group.toSorted(byName))
}

/** The longest wait comes first, running cards keep their order, and the rest show the latest first. */
export function arrange(sessions: Session[]): Arrangement {
  const columns: Arrangement = { attention: [], running: [], done: [], idle: [] }
  for (const session of sessions) columns[columnOf(session)].push(session)
  columns.attention.sort(oldestChangeFirst)
  for (const column of [columns.done, columns.idle]) column.sort((a, b) => oldestChangeFirst(b, a))
  for (const column of ['running', 'done', 'idle'] as const) columns[column] = withRivalsTogether(columns[column])
  return columns
}

/** Lays out a column so that the card under the pointer stays put. A card above it that moves away leaves a gap. */
export function slotsOf(columns: Arrangement, column: Column, hold: HeldCard | null): Slot[] {
  const free = new Map(columns[column].map((session) => [session.id, session]))
  if (hold) free.delete(hold.id)
  const kept = (hold?.column === column ? hold.places : []).map(({ id, height }): Slot => {
    const session =
      id === hold?.id ? COLUMNS.flatMap((each) => columns[each]).find((each) => each.id === id) : free.get(id)
    free.delete(id)
    return { id, height, session }
  })
  return [...kept, ...Array.from(free, ([id, session]) => ({ id, session }))]
}

const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

/** The card an arrow key leads to, passing over empty columns. Undefined for any other key. */
export function cardTowards(columns: Session[][], from: string | null, key: string): Session | undefined {
  const step = STEPS[key]
  if (!step) return undefined
  const filled = columns.filter((cards) => cards.length > 0)
  const across = filled.findIndex((cards) => cards.some(({ id }) => id === from))
  const current = filled[across]
  if (!current) return filled[0]?.[0]
  const cards = filled[across + step[0]] ?? current
  const down = current.findIndex(({ id }) => id === from) + step[1]
  return cards[Math.max(0, Math.min(down, cards.length - 1))]
}
