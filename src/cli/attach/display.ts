import { printRaw } from '../output'
import type { Key } from './keys'
import { BLANK_SCREEN, drawLabel } from './outer-terminal'
import type { Page } from './pages'
import type { Scene } from './scene'
import { showTerminal, type TerminalView } from './terminal-view'

/** Time to read a line, and a little more for each character of a long one. */
const noticeMs = (text: string) => 1500 + 30 * text.length

/** What is on the user's screen: a session's terminal or a page, and for a moment a notice over it. */
export function createDisplay() {
  let shown: Scene | Page | undefined
  let view: TerminalView | undefined
  let notice: string | undefined
  let noticeTimer: NodeJS.Timeout | undefined

  function drawOwnParts(): void {
    if (shown && 'draw' in shown) shown.draw()
    else if (shown?.banner) drawLabel(`${shown.banner}, ctrl+b d detaches`, 'bottom')
    if (notice) drawLabel(notice, 'top')
  }

  function redraw(): void {
    printRaw(BLANK_SCREEN)
    drawOwnParts()
    view?.redraw()
  }

  const identity = (what: typeof shown) => (what && 'terminal' in what ? `${what.terminal} ${what.banner}` : what)

  return {
    show(next: Scene | Page): void {
      const isNew = identity(next) !== identity(shown)
      shown = next
      if (isNew) {
        view?.close()
        printRaw(BLANK_SCREEN)
        view =
          'terminal' in next
            ? showTerminal(next.terminal, (isWhole) => (isWhole || next.banner) && drawOwnParts())
            : undefined
      }
      if (isNew || !view) drawOwnParts()
    },
    notify(text: string): void {
      clearTimeout(noticeTimer)
      const covered = notice
      notice = text
      if (covered) redraw()
      else drawOwnParts()
      noticeTimer = setTimeout(() => ((notice = undefined), redraw()), noticeMs(text))
    },
    send: (keys: Key[]) => view?.send(keys),
    resize(): void {
      if (view) view.resize()
      else redraw()
    },
    dispose(): void {
      clearTimeout(noticeTimer)
      view?.close()
    },
  }
}
