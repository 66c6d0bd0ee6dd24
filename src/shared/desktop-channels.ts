/** The IPC channels between the preload and Electron's main process. */
export const CHANNELS = {
  /** Carries a MessagePort: bytes travel both ways on it, then a `StreamEnd`. */
  openStream: 'open-stream',
  chooseFolder: 'choose-folder',
  viewedSession: 'viewed-session',
  /** From the page, it means "I am listening"; from main, it carries a `DesktopCommand`. */
  command: 'command',
} as const

/** The last message on a stream's port. */
export interface StreamEnd {
  reason?: string
}
