import { create } from 'zustand'
import { engineState, findSession } from '../engine/store'
import { tokenInAddress } from '../engine/token'

/**
 * Each screen, with the fields that follow its name in an address such as `#/session/SESSION/TAB`. An address is in the
 * URL's fragment, so the desktop app and the engine serve one page and know nothing of screens.
 */
const ADDRESS_FIELDS = {
  board: [],
  session: ['session', 'tab'],
  review: [],
  compare: ['rivals'],
  terminals: ['sessions'],
  worktree: ['worktree'],
  tasks: ['project', 'view', 'slug'],
  messages: ['view', 'message'],
  automations: [],
  'pull-requests': [],
  'fleet-map': [],
  trash: [],
  settings: ['section'],
  'not-found': [],
} as const

export type ScreenName = keyof typeof ADDRESS_FIELDS

/** A screen and what it is about. The fields may come from an address that someone typed, and so hold any text. */
export type Route = { screen: ScreenName } & Partial<Record<(typeof ADDRESS_FIELDS)[ScreenName][number], string>>

type SessionDialog =
  | 'new-session'
  | 'fork'
  | 'switch'
  | 'reviewer'
  | 'rename'
  | 'move'
  | 'link'
  | 'land'
  | 'pull-request'
  | 'merge'
  | 'check'
type ProjectDialog = 'add-project' | 'locate-project' | 'project-settings' | 'new-worktree' | 'approve'
type TasksDialog = 'new-document' | 'dispatch' | 'import' | 'import-issues' | 'push' | 'pull'
type OtherDialog = 'add-machine' | 'palette' | 'usage' | 'confirm' | 'triggers' | 'scenario-file'
export type DialogName = SessionDialog | ProjectDialog | TasksDialog | OtherDialog

interface Navigation {
  route: Route
  dialog: DialogName | null
  /** The id of the session, worktree or project that the dialog is about. */
  subject: string | null
}

const isScreen = (name: string): name is ScreenName => Object.hasOwn(ADDRESS_FIELDS, name)

function addressOf(route: Route): string {
  if (route.screen === 'board') return location.pathname
  const values = ADDRESS_FIELDS[route.screen].flatMap((field) => route[field]?.split('/') ?? [])
  return `#/${[route.screen, ...values].map(encodeURIComponent).join('/')}`
}

function routeInAddress(): Route {
  const path = location.hash.replace(/^#\/?/, '')
  if (!path || tokenInAddress()) return { screen: 'board' }
  try {
    const [screen = '', ...values] = path.split('/').map(decodeURIComponent)
    if (!isScreen(screen)) return { screen: 'not-found' }
    const route: Route = { screen }
    // The last field takes all that is left, since a document's slug holds slashes.
    for (const [index, field] of ADDRESS_FIELDS[screen].entries()) {
      const isLast = index === ADDRESS_FIELDS[screen].length - 1
      route[field] = (isLast ? values.slice(index).join('/') : values[index]) || undefined
    }
    return route
  } catch {
    // A percent sign in the address starts no valid character.
    return { screen: 'not-found' }
  }
}

export const useNavigation = create<Navigation>(() => ({ route: routeInAddress(), dialog: null, subject: null }))

// Besides Back and Forward, this reports an address that is typed or pasted into the open tab.
addEventListener('popstate', () => {
  const route = routeInAddress()
  // An address with no tab means the agent's, where `openSession` means the last one. A dialog belongs to the screen left.
  useNavigation.setState({ route: { ...route, tab: route.tab ?? route.session }, dialog: null })
})

export function navigate(route: Route): void {
  // The tabs of one session are a single step for Back.
  const current = { ...useNavigation.getState().route, tab: undefined }
  if (addressOf(route) !== addressOf(current)) history.pushState(null, '', addressOf(route))
  useNavigation.setState({ route, dialog: null })
}

/** Changes the address of the screen that is open, and adds no step for Back. */
export const replaceAddress = (route: Route) => history.replaceState(null, '', addressOf(route))

/** Tells the listener of the route now and after each navigation, for as long as the page lives. */
export function followRoute(listener: (route: Route) => void): void {
  listener(useNavigation.getState().route)
  useNavigation.subscribe(({ route }, before) => route !== before.route && listener(route))
}

export const openSession = (session: string) => navigate({ screen: 'session', session })
export const openSideBySide = (ids: string[]) => navigate({ screen: 'terminals', sessions: ids.join('/') })
export const openWorktree = (worktree: string) => navigate({ screen: 'worktree', worktree })
export const openDialog = (dialog: DialogName, subject: string | null = null) =>
  useNavigation.setState({ dialog, subject })
export const closeDialog = () => useNavigation.setState({ dialog: null })

/** Closes the open dialog once its work is done, unless another has taken its place by then. */
export async function closeAfter(work: Promise<unknown>): Promise<void> {
  const { dialog, subject } = useNavigation.getState()
  await work
  const now = useNavigation.getState()
  if (now.dialog === dialog && now.subject === subject) closeDialog()
}

export const viewedSession = () => findSession(engineState(), useNavigation.getState().route.session ?? null)
