/** Anything but text, colours and erasing within a line: it may be a query, or change more than the line it is on. */
const SIGNIFICANT = /\x1b(?!\[[\d;:]*[mK])|[\x0e\x0f\x80-\x9f]/
const STYLE = /\x1b\[[\d;:]*m/g
/** Parsing this much at once takes a few milliseconds, which is the most one terminal may keep the others waiting. */
const MAX_CHARACTERS = 200_000
const MAX_STYLE_CHARACTERS = 4_096

export const isPlain = (text: string) => !SIGNIFICANT.test(text)

function countLines(text: string): number {
  let lines = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) if (text[at - 1] === '\r') lines++
  return lines
}

/** The part of `text` that still matters once its lines have scrolled away: the colours it leaves set. */
function lastingStyle(text: string): { resets: boolean; style: string } {
  const reset = Math.max(text.lastIndexOf('\x1b[0m'), text.lastIndexOf('\x1b[m'))
  return { resets: reset >= 0, style: text.slice(Math.max(reset, 0)).match(STYLE)?.join('') ?? '' }
}

/** Plain output that has not been parsed yet. In a flood most of it scrolls away unseen, and so never is. */
export class Backlog {
  #pieces: { text: string; lines: number }[] = []
  #lines = 0
  #characters = 0
  #style = ''

  /** Returns what cannot wait any longer. Text followed by `linesKept` lines or more is dropped. */
  add(text: string, linesKept: number): string {
    const lines = countLines(text)
    this.#pieces.push({ text, lines })
    this.#lines += lines
    this.#characters += text.length
    let due = ''
    for (let oldest = this.#pieces[0]; oldest; oldest = this.#pieces[0]) {
      const scrolledAway = this.#lines - oldest.lines >= linesKept
      if (!scrolledAway && this.#characters <= MAX_CHARACTERS) break
      this.#pieces.shift()
      this.#lines -= oldest.lines
      this.#characters -= oldest.text.length
      const { resets, style } = scrolledAway ? lastingStyle(oldest.text) : { resets: false, style: oldest.text }
      this.#style = resets ? style : this.#style + style
      if (!scrolledAway || this.#style.length > MAX_STYLE_CHARACTERS) {
        due += this.#style
        this.#style = ''
      }
    }
    return due
  }

  take(): string {
    const text = this.#style + this.#pieces.map((piece) => piece.text).join('')
    this.#pieces = []
    this.#lines = this.#characters = 0
    this.#style = ''
    return text
  }
}
