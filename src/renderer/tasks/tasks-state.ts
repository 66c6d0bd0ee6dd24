import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { EngineState } from '../../shared/events'
import { navigate, useNavigation } from '../app/navigation'
import { useEngineState } from '../engine/store'

export type TasksView = 'board' | 'ready' | 'documents' | 'graph'

interface TasksState {
  project: string
  view: TasksView
  query: string
  /** The card that has the focus, and takes it along to another column. */
  selected: string | null
}

export const useTasks = create(
  persist<TasksState, [], [], Partial<TasksState>>(() => ({ project: '', view: 'board', query: '', selected: null }), {
    name: 'sennit-tasks',
    partialize: ({ project, view }) => ({ project, view }),
  }),
)

const projectOr = ({ projects }: EngineState, chosen: string) => projects.find(({ id }) => id === chosen) ?? projects[0]

/** The project of the open document, or else the one last chosen. */
export function useTasksProject() {
  const routed = useNavigation(({ route }) => route.document?.project)
  const chosen = useTasks(({ project }) => project)
  return useEngineState((state) => projectOr(state, routed ?? chosen))
}

export function openTasks(change: Partial<TasksState> = {}): void {
  useTasks.setState({ query: '', ...change })
  navigate({ screen: 'tasks' })
}

export function openDocument(project: string, slug: string): void {
  useTasks.setState({ project })
  navigate({ screen: 'tasks', document: { project, slug } })
}

/** The session that was started on a task, a live one before a stopped one. */
export function useTaskSession(project: string, slug: string) {
  return useEngineState(({ sessions }) => {
    const own = sessions.filter(({ task, projectId }) => task === slug && projectId === project)
    return own.find(({ status }) => status !== 'stopped') ?? own.at(-1)
  })
}
