import { SerializeAddon } from '@xterm/addon-serialize'
import { z } from 'zod'
import type { Size } from '../../../shared/terminal-frames'
import { Backlog, isPlain } from './backlog'
import { LastFullScreen, type FullScreen } from './last-full-screen'
import { Modes } from './modes'
import { makeWayForProcess } from './replay'
import { createXterm, parseNow, textFrom, type Xterm } from './xterm'

/** A thousand lines of 120 columns take 1.7 MB. Older ones are read from the log. */
export const SCROLLBACK_LINES = 1_000

export const savedScreen = z.object({
  cols: z.number().int().min(2),
  rows: z.number().int().min(1),
  content: z.string(),
  overflowed: z.boolean(),
  fullScreen: z.object({ text: z.string(), linesAfter: z.number() }).nullable(),
})
export type SavedScreen = z.infer<typeof savedScreen>

/** What a terminal shows. Whatever was written has taken effect by the time anything is read. */
export class Screen {
  readonly xterm: Xterm
  readonly #serializer = new SerializeAddon()
  readonly #modes: Modes
  readonly #lastFull: LastFullScreen
  readonly #backlog = new Backlog()
  /** Lines have fallen off the top of the scrollback. */
  #overflowed: boolean

  constructor(saved: SavedScreen) {
    this.xterm = createXterm(saved, SCROLLBACK_LINES)
    this.xterm.loadAddon(this.#serializer)
    this.#modes = new Modes(this.xterm)
    this.#lastFull = new LastFullScreen(this.xterm)
    this.xterm.parser.registerCsiHandler({ final: 'J' }, ([what]) => {
      if (what === 3 && this.xterm.buffer.active.type === 'normal') this.#overflowed = false
      return false
    })
    parseNow(this.xterm, saved.content)
    this.#overflowed = saved.overflowed
    this.#lastFull.current = saved.fullScreen
  }

  write(text: string): void {
    if (this.#modes.scrollsWholeScreen && isPlain(text)) {
      // Twice the rows: one screenful to reach the bottom, and one that stays in view.
      parseNow(this.xterm, this.#backlog.add(text, SCROLLBACK_LINES + 2 * this.xterm.rows))
    } else parseNow(this.xterm, this.#backlog.take() + text)
  }

  resize({ cols, rows }: Size): void {
    this.#catchUp()
    this.xterm.resize(cols, rows)
  }

  startProcess(): void {
    this.#catchUp()
    makeWayForProcess(this.xterm)
    this.#modes.forget()
    this.#lastFull.current = null
  }

  /** The output that draws this screen on an empty terminal of its size. */
  serialize({ modes, scrollback }: { modes: boolean; scrollback: boolean }): string {
    this.#catchUp()
    const content = this.#serializer.serialize({ excludeModes: !modes, scrollback: scrollback ? undefined : 0 })
    return modes ? this.#modes.around(content) : content
  }

  save(scrollback: boolean): SavedScreen {
    const content = this.serialize({ modes: true, scrollback })
    const { cols, rows, buffer } = this.xterm
    const overflowed = this.#overflowed || (!scrollback && buffer.normal.baseY > 0)
    return { cols, rows, content, overflowed, fullScreen: this.#lastFull.current }
  }

  /** `full` is the alternate screen: the one in view or, once the process has ended, the one it left. */
  text(ended: boolean): { normal: string; full: FullScreen | null; overflowed: boolean } {
    this.#catchUp()
    const { normal, active } = this.xterm.buffer
    const inView = active.type === 'alternate' ? textFrom(active, 0) : ''
    const full = inView ? { text: inView, linesAfter: 0 } : ended ? this.#lastFull.current : null
    return { normal: textFrom(normal, 0), full, overflowed: this.#overflowed }
  }

  #catchUp(): void {
    parseNow(this.xterm, this.#backlog.take())
    this.#overflowed ||= this.xterm.buffer.normal.baseY >= SCROLLBACK_LINES
  }
}
