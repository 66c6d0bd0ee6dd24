import type { CancellationToken } from 'vscode-jsonrpc'
import { textSince } from './lines'
import type { Reading } from './reading'
import type { Terminal } from './terminal'
import { Transcript } from './transcript'

/** Output is gathered this long, so that a redraw is seen whole and a flood is not a message per read. */
const BATCH_MS = 50

/** Sends a terminal's last lines and then what follows them, until its process ends or the call is cancelled. */
export async function follow(
  terminal: Terminal,
  reading: Reading,
  token: CancellationToken,
  send: (text: string) => void,
): Promise<void> {
  const past = terminal.read(reading)
  if (!terminal.isRunning || token.isCancellationRequested) return send(await past)

  const { size, screen } = terminal.recording
  const transcript = reading.raw ? null : new Transcript(size)
  transcript?.write(screen.serialize({ modes: true, scrollback: false }))
  let shown = transcript?.onScreen('active') ?? ''
  let rawText = ''
  let atLineStart = true
  let timer: NodeJS.Timeout | undefined

  function emit(text: string): void {
    atLineStart = text === '' || text.endsWith('\n')
    send(text)
  }

  function flush(): void {
    timer = undefined
    let text = rawText
    rawText = ''
    if (transcript) {
      const onScreen = transcript.onScreen('active')
      text = textSince(shown, transcript.takeScrolledOff() + onScreen, atLineStart)
      shown = onScreen
    }
    if (text) emit(text)
  }

  const pastSent = past.then(emit)
  const watching: { dispose(): void }[] = []
  const over = new Promise<void>((resolve) => {
    const onOutput = (text: string) => {
      if (transcript) transcript.write(text)
      else rawText += text
      timer ??= setTimeout(() => void pastSent.then(flush, resolve), BATCH_MS)
    }
    watching.push(
      terminal.watch({ onOutput, onResize: (next) => transcript?.resize(next), onExit: resolve }),
      token.onCancellationRequested(() => resolve()),
    )
  })
  try {
    await Promise.all([pastSent, over])
    clearTimeout(timer)
    flush()
  } finally {
    clearTimeout(timer)
    for (const subscription of watching) subscription.dispose()
    transcript?.dispose()
  }
}
