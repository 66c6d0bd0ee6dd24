import { endLine, startOfLastLines } from './lines'
import { textFrom, type Xterm } from './xterm'

const ALTERNATE_SCREEN_MODES = new Set([47, 1047, 1049])

export interface FullScreen {
  text: string
  /** Lines printed on the normal screen since. */
  linesAfter: number
}

/** Remembers what a full-screen program showed last, until a screenful of other output has followed it. */
export class LastFullScreen {
  current: FullScreen | null = null
  readonly #xterm: Xterm

  constructor(xterm: Xterm) {
    this.#xterm = xterm
    xterm.parser.registerCsiHandler({ prefix: '?', final: 'l' }, (params) => {
      if (params.flat().some((mode) => ALTERNATE_SCREEN_MODES.has(mode))) this.#capture()
      return false
    })
    // Some programs wipe the screen just before they leave it.
    xterm.parser.registerCsiHandler({ final: 'J' }, ([what]) => {
      const { cursorX, cursorY } = xterm.buffer.active
      if (what === 2 || cursorX + cursorY === 0) this.#capture()
      return false
    })
    xterm.onLineFeed(() => {
      if (this.current && xterm.buffer.active.type === 'normal' && ++this.current.linesAfter > xterm.rows) {
        this.current = null
      }
    })
  }

  #capture(): void {
    const { active } = this.#xterm.buffer
    const text = active.type === 'alternate' ? textFrom(active, 0) : ''
    if (text) this.current = { text, linesAfter: 0 }
  }
}

/** Puts a full screen among the normal screen's lines, at the point where it was shown. */
export function withFullScreen(normal: string, full: FullScreen | null): string {
  if (!full) return normal
  const unfinishedLine = normal.endsWith('\n') ? 0 : 1
  const at = startOfLastLines(normal, full.linesAfter + (full.linesAfter > 0 ? unfinishedLine : 0))
  return endLine(normal.slice(0, at)) + endLine(full.text) + normal.slice(at)
}
