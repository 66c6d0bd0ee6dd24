import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { Project } from '../../../shared/project'
import type { Column, Session } from '../../../shared/session'
import { engineState } from '../../engine/store'
import { sessionMatches } from '../sessions/search'
import type { HeldCard, Slot } from './arrangement'

interface BoardState {
  query: string
  /** Empty for all projects. */
  project: string
  selected: string | null
  hold: HeldCard | null
  /** The session whose card has a box for a reply, although it asks nothing. */
  replyingTo?: string
}

export const useBoard = create<BoardState>(() => ({ query: '', project: '', selected: null, hold: null }))

export type Grouping = 'project' | 'epic'

export const useBoardLayout = create(
  persist<{ layout: 'cards' | 'list'; grouping: Grouping }>(() => ({ layout: 'cards', grouping: 'project' }), {
    name: 'sennit-board',
  }),
)

/** The sessions that the filter lets through. A project that has been removed filters nothing out. */
export function filtered(
  sessions: Session[],
  projects: Project[],
  { query, project }: Pick<BoardState, 'query' | 'project'>,
) {
  const names = new Map<string | null, string>(projects.map(({ id, name }) => [id, name]))
  const isInProject = ({ projectId }: Session) => !names.has(project) || projectId === project
  return sessions.filter((each) => isInProject(each) && sessionMatches(query, each, names.get(each.projectId)))
}

export const release = () => useBoard.setState({ hold: null })

export function setFilter(filter: Partial<Pick<BoardState, 'query' | 'project'>>): void {
  useBoard.setState({ ...filter, hold: null })
}

/** Pins a card where it is on screen. A slot above it that is not rendered gets the height 0, for unknown. */
export function holdCard(id: string, column: Column, slots: Slot[]): void {
  if (useBoard.getState().hold?.id === id) return
  const places = slots.slice(0, slots.findIndex((slot) => slot.id === id) + 1).map((slot) => ({
    id: slot.id,
    height: document.querySelector(`[data-slot="${column} ${slot.id}"]`)?.getBoundingClientRect().height ?? 0,
  }))
  useBoard.setState({ hold: { id, column, places } })
}

export function selectCard(id: string): void {
  useBoard.setState({ selected: id })
  const card = document.querySelector<HTMLElement>(`[data-card="${CSS.escape(id)}"]`)
  // A card not yet rendered takes the focus as it appears, provided nothing else has it.
  if (card) card.focus()
  else if (document.activeElement instanceof HTMLElement) document.activeElement.blur()
}

/** Selects a session's card, and lifts a filter that hides it. */
export function reveal(session: Session): void {
  if (filtered([session], engineState().projects, useBoard.getState()).length === 0)
    setFilter({ query: '', project: '' })
  selectCard(session.id)
}
