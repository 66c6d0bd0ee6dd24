/** What Electron's main process asks of the page: from the menu, the tray, a notification or the global shortcut. */
export type DesktopCommand =
  | { type: 'mission-control' | 'new-session' | 'add-project' | 'palette' | 'settings' | 'next-attention' }
  | { type: 'open-session'; session: string }

/** `window.sennitDesktop`. A browser has none. */
export interface DesktopBridge<DroppedFile = unknown> {
  /** Opens a byte stream to the engine, starting the engine first if `start` is set. */
  openStream(options: {
    start: boolean
    onData: (bytes: Uint8Array) => void
    /** With the reason, if the engine could not be reached. */
    onClose: (reason?: string) => void
  }): { write(bytes: Uint8Array): void; close(): void }
  chooseFolder(): Promise<string | null>
  pathOf(file: DroppedFile): string
  /** The session on screen gets no notification. */
  setViewedSession(session: string | null): void
  /** Commands issued before the page listens are delivered once it does. */
  onCommand(listener: (command: DesktopCommand) => void): void
}
