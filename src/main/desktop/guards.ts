import { app, session, shell } from 'electron'
import { isOwnPage } from './page'

/** For copy and paste in terminals. */
const NEEDED_PERMISSIONS = new Set(['clipboard-read', 'clipboard-sanitized-write'])

/** Any other scheme could start a program, and the link may be an agent's. */
function openInBrowser(url: string): void {
  if (/^https?:\/\//.test(url)) shell.openExternal(url).catch(console.error)
}

/** Keeps every page where it is, with no window, device or download of its own. */
export function guardPages(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-attach-webview', (event) => event.preventDefault())
    contents.on('will-navigate', (event) => {
      if (isOwnPage(event.url)) return
      event.preventDefault()
      openInBrowser(event.url)
    })
    contents.setWindowOpenHandler(({ url }) => {
      openInBrowser(url)
      return { action: 'deny' }
    })
  })

  const { defaultSession } = session
  const isAllowed = (permission: string, url?: string) => NEEDED_PERMISSIONS.has(permission) && isOwnPage(url)
  defaultSession.setPermissionCheckHandler((_page, permission, _origin, { requestingUrl }) =>
    isAllowed(permission, requestingUrl),
  )
  defaultSession.setPermissionRequestHandler((_page, permission, answer, { requestingUrl }) =>
    answer(isAllowed(permission, requestingUrl)),
  )
  defaultSession.on('will-download', (event) => event.preventDefault())
  // With a language set, Chromium fetches its dictionary from Google.
  defaultSession.setSpellCheckerLanguages([])
}
