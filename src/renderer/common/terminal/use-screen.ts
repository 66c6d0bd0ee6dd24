import { useEffect, useEffectEvent, useLayoutEffect, useState, type RefObject } from 'react'
import { useTheme } from '../theme'
import { canReachTerminal, useEngine, useEngineState } from '../../engine/store'
import { appearance } from './appearance'
import { attach } from './attachment'
import { refit, type TerminalScreen } from './screen'
import { hideScreen, showScreen } from './screen-pool'
import { asKeys, takeOverKeys, typeAheadOf } from './type-ahead'

/** Shows a terminal in `parent`, in the user's theme and font. */
export function useScreen(terminal: string, parent: RefObject<HTMLElement | null>): TerminalScreen | undefined {
  const [screen, setScreen] = useState<TerminalScreen>()
  const theme = useTheme((store) => store.theme ?? 'dark')
  const fontFamily = useEngineState(({ config }) => config.settings.fontFamily)
  const fontSize = useEngineState(({ config }) => config.settings.fontSize)
  const options = useEffectEvent(() => appearance(theme, { fontFamily, fontSize }))

  useLayoutEffect(() => {
    if (!parent.current) return undefined
    const shown = showScreen(terminal, parent.current, options())
    // oxlint-disable-next-line react/set-state-in-effect -- xterm can be opened only in an element that is on the page
    setScreen(shown)
    const typeAhead = typeAheadOf(terminal)
    const listeners = [
      shown.xterm.onData((text) => typeAhead.type(asKeys(text))),
      shown.xterm.onBinary((keys) => typeAhead.type(keys)),
    ]
    return () => {
      for (const listener of listeners) listener.dispose()
      hideScreen(terminal, shown)
    }
  }, [terminal, parent])

  useLayoutEffect(() => {
    if (!screen) return
    Object.assign(screen.xterm.options, appearance(theme, { fontFamily, fontSize }))
    refit(screen)
  }, [screen, theme, fontFamily, fontSize])
  return screen
}

/** Attaching again loses the selection and the place in the scrollback, which a glance at another tab should not. */
const AWAY_AFTER_MS = 60_000

/** Whether the page has been hidden for a while, as in a window that was closed to the tray. */
function useIsAway(): boolean {
  const [isAway, setIsAway] = useState(false)
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    function follow() {
      clearTimeout(timer)
      if (document.hidden) timer = setTimeout(() => setIsAway(true), AWAY_AFTER_MS)
      else setIsAway(false)
    }
    follow()
    document.addEventListener('visibilitychange', follow)
    return () => {
      clearTimeout(timer)
      document.removeEventListener('visibilitychange', follow)
    }
  }, [])
  return isAway
}

/** Keeps a screen attached while it can be seen. A stream that ends is opened again when the engine returns or `pid` changes. */
export function useAttachment(terminal: string, screen: TerminalScreen | undefined, pid: number | null) {
  const isConnected = useEngine((store) => canReachTerminal(store, terminal))
  const isAway = useIsAway()
  const [attempt, setAttempt] = useState(0)
  const [phase, setPhase] = useState<'opening' | 'shown' | 'lost'>('opening')
  const retry = () => setAttempt((count) => count + 1)
  // A live stream follows a new process by itself, so a change of `pid` reopens only a stream that was lost.
  const [seenPid, setSeenPid] = useState(pid)
  if (pid !== seenPid) {
    setSeenPid(pid)
    if (phase === 'lost') retry()
  }

  useEffect(() => {
    if (!screen || !isConnected || isAway) return undefined
    return attach(terminal, screen, { onShown: () => setPhase('shown'), onLost: () => setPhase('lost') })
  }, [terminal, screen, isConnected, isAway, attempt])
  // This effect comes second, so that its clean-up releases the keys only after the pane's own stream has closed.
  useEffect(() => takeOverKeys(terminal), [terminal])
  return { isLost: phase === 'lost' && isConnected, retry }
}
