/** What a terminal sends by itself: focus changes, and the mouse in SGR and X10 encoding. */
const REPORTS = /\x1b\[(?:[IO]|<\d+;\d+;\d+[Mm]|M[^]{3})/g
const PASTE_START = '\x1b[200~'
const PASTE_END = '\x1b[201~'
/** Enter (but not Alt+Enter, which adds a line) or Ctrl+C, also as the kitty keyboard protocol writes them. */
const ENDS_DRAFT = /(?:(?<!\x1b)\r|\x03|\x1b\[(?:13|99;5)u)$/

export interface Typing {
  draft: boolean
  /** Within a bracketed paste, where a line end submits nothing. */
  pasting: boolean
}

export const withoutReports = (input: string) => input.replace(REPORTS, '')

export function afterKeys({ draft, pasting }: Typing, keys: string): Typing {
  const [start, end] = [keys.lastIndexOf(PASTE_START), keys.lastIndexOf(PASTE_END)]
  const stillPasting = start === end ? pasting : start > end
  // Esc alone interrupts, and adds nothing to the prompt.
  return { draft: keys === '\x1b' ? draft : stillPasting || !ENDS_DRAFT.test(keys), pasting: stillPasting }
}
