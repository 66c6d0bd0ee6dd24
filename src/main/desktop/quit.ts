import { app, dialog } from 'electron'
import type { Session } from '../../shared/session'
import type { Memory } from './memory'

/** For a person's Quit. A signal or a logout goes straight to `app.quit`, since a dialog would hold it up. */
export async function quitLeavingAgents(sessions: Session[], memory: Memory): Promise<void> {
  if (sessions.some(({ pid }) => pid !== null) && !memory.recall().toldAboutQuitting) {
    const { response } = await dialog.showMessageBox({
      type: 'info',
      title: 'Quit Sennit',
      message: 'Your agents keep running',
      detail: 'Open Sennit again to pick up where they are. To end them all, run "sennit engine stop".',
      buttons: ['Quit', 'Cancel'],
      defaultId: 0,
      cancelId: 1,
    })
    if (response !== 0) return
    memory.remember({ toldAboutQuitting: true })
  }
  app.quit()
}
