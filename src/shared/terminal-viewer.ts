import type { ByteStream } from './connection'

export interface TerminalViewerEvents {
  /**
   * Reset the screen to this size and write these bytes. Sent on attaching, when a new process starts in the
   * terminal, and to a viewer that fell behind. It holds no query, and input modes only for a live process.
   */
  onSnapshot(snapshot: { cols: number; rows: number; bytes: Uint8Array }, parsed: () => void): void
  /** Call `parsed` once the bytes are on screen: that is what lets more come. */
  onOutput(bytes: Uint8Array, parsed: () => void): void
  /** The terminal has a new size, set by this viewer or another. */
  onResize(size: { cols: number; rows: number }): void
  onExit(): void
  onClose(): void
}

export interface TerminalViewer {
  /** Keys and pastes only. The host answers the program's queries, so a viewer must not. */
  input(data: string | Uint8Array): void
  resize(size: { cols: number; rows: number }): void
  /** What the host tells programs that ask for the terminal's colours, as `#rrggbb`. */
  setColors(colors: { foreground: string; background: string }): void
  close(): void
}

/** Views a terminal over a stream that has been greeted with the `terminal` channel. */
export declare function viewTerminal(stream: ByteStream, events: TerminalViewerEvents): TerminalViewer
