import { create } from 'zustand'
import { findSession, engineState } from '../engine/store'
import type { DialogName, ScreenName } from './routes'

export interface Route {
  screen: ScreenName
  /** The session the screen is about. */
  session?: string
}

interface Navigation {
  route: Route
  dialog: DialogName | null
}

const HOME: Route = { screen: 'board' }

// The route lives in the history entry, so Back and reloading work while the address stays the same.
const savedRoute = (): Route => history.state ?? HOME

export const useNavigation = create<Navigation>(() => ({ route: savedRoute(), dialog: null }))

addEventListener('popstate', () => useNavigation.setState({ route: savedRoute() }))

export function navigate(route: Route): void {
  const current = useNavigation.getState().route
  if (route.screen !== current.screen || route.session !== current.session) history.pushState(route, '')
  useNavigation.setState({ route, dialog: null })
}

export const openSession = (session: string) => navigate({ screen: 'session', session })
export const openDialog = (dialog: DialogName) => useNavigation.setState({ dialog })
export const closeDialog = () => useNavigation.setState({ dialog: null })
export const viewedSession = () => findSession(engineState(), useNavigation.getState().route.session ?? null)
