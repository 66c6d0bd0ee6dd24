import { create } from 'zustand'
import { greet } from '../../../shared/connection'
import { viewTerminal, type TerminalViewer } from '../../../shared/terminal-viewer'
import { createTypeAhead, describeKeys, dialogOf, type TypeAhead } from '../../../shared/type-ahead'
import { call } from '../../engine/connection'
import { canReachTerminal, engineState, findSession, useEngine } from '../../engine/store'
import { currentToken } from '../../engine/token'
import { openStream } from '../../engine/transport'

/** Each terminal's waiting keys are kept outside its pane, since keys can be typed before the pane is there. */
const typeAheads = new Map<string, TypeAhead>()

/** For each terminal, the text that a dialog is holding back. */
export const useHeldText = create<Record<string, string>>(() => ({}))

/** Text as UTF-8, with one character for each byte. */
export const asKeys = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('')

export function typeAheadOf(terminal: string): TypeAhead {
  const typeAhead =
    typeAheads.get(terminal) ??
    createTypeAhead({
      terminal,
      call,
      shownDialog() {
        const session = findSession(engineState(), terminal)
        return session && dialogOf(session)
      },
      onHeldByDialog: (keys) => useHeldText.setState({ [terminal]: describeKeys(keys) }),
    })
  typeAheads.set(terminal, typeAhead)
  return typeAhead
}

export const openTerminalStream = (terminal: string) =>
  greet(openStream(), { channel: 'terminal', terminal, token: currentToken(), typist: typeAheadOf(terminal).typist })

const ignore = () => {}

/** Opens a stream that shows nothing and closes once the waiting keys are sent. Returns a way to close it sooner. */
function openForKeys(terminal: string, onSent: () => void): () => void {
  const typeAhead = typeAheadOf(terminal)
  let wantsMarks = false
  let isOpen = true
  function close(): void {
    if (isOpen) typeAhead.disconnected()
    isOpen = false
    viewer.close()
  }
  const link = {
    input: (bytes: Uint8Array) => viewer.input(bytes),
    wantsPasteMarks: () => wantsMarks,
    onEmptied: onSent,
  }
  const viewer: TerminalViewer = viewTerminal(openTerminalStream(terminal), {
    onOpen: (inputTaken) => typeAhead.connected(link, inputTaken),
    onSnapshot: ({ bytes }) => (wantsMarks = new TextDecoder().decode(bytes).includes('\x1b[?2004h')),
    onOutput: ignore,
    onResize: ignore,
    onExit: ignore,
    onClose: close,
  })
  return close
}

const onScreen = new Set<string>()
/** For each terminal that is off screen and has keys to send, the way to stop trying. */
const sending = new Map<string, () => void>()

/** Sends the keys of a terminal that the user has left, which would otherwise wait until it is next shown. */
export function sendLeftKeys(terminal: string): void {
  // If the engine has gone, it may have taken the last keys with it, which only the next stream can tell.
  const mayHaveUnsent = typeAheadOf(terminal).held() !== '' || !canReachTerminal(useEngine.getState(), terminal)
  if (!mayHaveUnsent || onScreen.has(terminal) || sending.has(terminal)) return
  let close: (() => void) | undefined
  function follow(): void {
    if (canReachTerminal(useEngine.getState(), terminal)) close ??= openForKeys(terminal, stop)
    else {
      close?.()
      close = undefined
    }
  }
  const stopFollowing = useEngine.subscribe(follow)
  function stop(): void {
    stopFollowing()
    close?.()
    sending.delete(terminal)
  }
  sending.set(terminal, stop)
  follow()
}

/** A pane's own stream carries a terminal's keys, until the returned function is called. */
export function takeOverKeys(terminal: string): () => void {
  onScreen.add(terminal)
  sending.get(terminal)?.()
  return () => {
    onScreen.delete(terminal)
    sendLeftKeys(terminal)
  }
}
