/** The one thing a client needs from a transport: a Unix socket, a WebSocket or a MessagePort. */
export interface ByteStream {
  write(bytes: Uint8Array): void
  onData(listener: (bytes: Uint8Array) => void): void
  /** Also called when the stream could not be opened. */
  onClose(listener: () => void): void
  close(): void
}

/** What a command tells the engine about where it runs. */
export interface Origin {
  /** Says which repository is meant when none is named. */
  cwd?: string
  /** Its process mark, which says whether a trigger started it. */
  mark?: string
  /** Its `SSH_AUTH_SOCK`. */
  sshAgent?: string
  /** That of the desktop app, which has not read the start-up files in which the user may choose another. */
  fallbackSshAgent?: string
}

/** The first line a client sends, as JSON. It says what the rest of the stream carries and who is calling. */
export type Greeting = { token?: string } & Origin &
  /** `hub` is the id of the engine that calls, over ssh, as this machine's hub. */
  (
    | { channel: 'rpc'; hub?: string }
    /** The other way round: the hub opens this stream, and answers this engine's calls on it. */
    | { channel: 'uplink'; hub: string }
    /** `typist` is an id that a viewer keeps when it reconnects, to learn how much of its input has arrived. */
    | { channel: 'terminal'; terminal: string; typist?: string }
  )

export function greet(stream: ByteStream, greeting: Greeting): ByteStream {
  stream.write(new TextEncoder().encode(`${JSON.stringify(greeting)}\n`))
  return stream
}
