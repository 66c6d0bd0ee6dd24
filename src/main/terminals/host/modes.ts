import type { Xterm } from './xterm'

type Parameters = (number | number[])[]

/** Cursor visibility, SGR mouse encodings and colour scheme reports. */
const PRIVATE_MODES = new Set([25, 1006, 1016, 2031])
/** The depth the kitty keyboard protocol suggests. */
const MAX_KITTY_STACK = 16

/** Abandons any sequence that a process broke off, and takes back its modes, short of leaving the alternate screen. */
export const RESET_MODES = `\x18\x1b[!p\x1b[?1;1000;1002;1003;1004;1006;1016;2004;2031l\x1b[0 q\x1b[>4m\x1b[<${MAX_KITTY_STACK}u`

const numberAt = (params: Parameters, index: number) => Number(params[index] ?? 0)

/** Follows the state that xterm's serialiser leaves out. Each handler returns false, so that xterm's own still runs. */
export class Modes {
  readonly #xterm: Xterm
  /** The sequence that last set each mode. */
  readonly #settings = new Map<number | string, string>()
  #kitty = { normal: [0], alternate: [0] }
  #region: { top: number; bottom: number } | null = null
  #savedCursor = ''

  constructor(xterm: Xterm) {
    this.#xterm = xterm
    const on = (id: { prefix?: string; intermediates?: string; final: string }, note: (params: Parameters) => void) =>
      xterm.parser.registerCsiHandler(id, (params) => (note(params), false))
    const stack = () => this.#kitty[xterm.buffer.active.type]
    const saveCursor = () => void (this.#savedCursor = `${this.#moveToCursor(0)}\x1b7`)

    for (const final of ['h', 'l']) {
      on({ prefix: '?', final }, (params) => {
        for (const mode of params.flat()) if (PRIVATE_MODES.has(mode)) this.#settings.set(mode, `\x1b[?${mode}${final}`)
      })
    }
    on({ intermediates: ' ', final: 'q' }, (params) => this.#settings.set('cursor', `\x1b[${numberAt(params, 0)} q`))
    on({ prefix: '>', final: 'm' }, (params) => this.#settings.set('other keys', `\x1b[>${params.join(';')}m`))
    on({ prefix: '>', final: 'u' }, (params) => {
      if (stack().push(numberAt(params, 0)) > MAX_KITTY_STACK) stack().shift()
    })
    on({ prefix: '<', final: 'u' }, (params) => {
      stack().splice(-(numberAt(params, 0) || 1))
      if (stack().length === 0) stack().push(0)
    })
    on({ prefix: '=', final: 'u' }, (params) => {
      const [current, flags, how] = [stack().pop() ?? 0, numberAt(params, 0), numberAt(params, 1)]
      stack().push(how === 2 ? current | flags : how === 3 ? current & ~flags : flags)
    })
    on({ final: 'r' }, (params) => {
      const [top, bottom] = [numberAt(params, 0) || 1, Math.min(numberAt(params, 1) || xterm.rows, xterm.rows)]
      if (bottom > top) this.#region = top === 1 && bottom === xterm.rows ? null : { top, bottom }
    })
    on({ intermediates: '!', final: 'p' }, () => {
      this.#settings.delete(25)
      this.#region = null
    })
    on({ final: 's' }, saveCursor)
    xterm.parser.registerEscHandler({ final: '7' }, () => (saveCursor(), false))
    xterm.parser.registerEscHandler({ final: 'c' }, () => (this.forget(), false))
    xterm.onResize(() => (this.#region = null))
    xterm.buffer.onBufferChange(() => {
      this.#region = null
      this.#savedCursor = ''
    })
  }

  get scrollsWholeScreen(): boolean {
    return this.#region === null
  }

  forget(): void {
    this.#settings.clear()
    this.#kitty = { normal: [0], alternate: [0] }
    this.#region = null
    this.#savedCursor = ''
  }

  /** Adds these modes to what the serialiser wrote. */
  around(serialized: string): string {
    const kitty = (stack: number[]) =>
      stack.map((flags, depth) => (depth > 0 ? `\x1b[>${flags}u` : flags ? `\x1b[=${flags}u` : '')).join('')
    const { buffer, modes, cols } = this.#xterm
    const region = this.#region ? `\x1b[${this.#region.top};${this.#region.bottom}r` : ''
    // Moving the cursor would lose a pending wrap, which matters more than a saved position.
    const moves = (buffer.active.cursorX < cols ? this.#savedCursor : '') + region
    const origin = modes.originMode ? (this.#region?.top ?? 1) - 1 : 0
    return [
      kitty(this.#kitty.normal),
      serialized,
      buffer.active.type === 'alternate' ? kitty(this.#kitty.alternate) : '',
      ...this.#settings.values(),
      moves,
      moves || buffer.active.cursorX < cols ? this.#moveToCursor(origin) : '',
    ].join('')
  }

  #moveToCursor(origin: number): string {
    const { cursorX, cursorY } = this.#xterm.buffer.active
    return `\x1b[${cursorY + 1 - origin};${cursorX + 1}H`
  }
}
