import { queryStripper } from '../../shared/terminal-queries'

const ALTERNATE_SCREEN = ['47', '1047', '1049']
const MARKED_PASTES = '2004'
/** Private modes, a full reset, erasing the scrollback, and the colours, folder and status of the terminal itself. */
const OUTLASTING =
  /\x1b\[\?([\d;]+)([hl])|\x1bc|\x1b\[3J|\x1b\](?:4|7|1[0-2]|104|11[0-2]|7501)(?:;[^\x07\x1b]*)?(?:\x07|\x1b\\)/g

/**
 * Keeps a program's output inside the alternate screen of the user's terminal. That leaves it one screen where it
 * expects two, so when it goes back to its first, `isStale` asks for that to be drawn afresh.
 */
export function outputFilter() {
  const decoder = new TextDecoder()
  const withoutQueries = queryStripper()
  let isOnAlternate = false

  function replacement(sequence: string, list: string | undefined, action: string | undefined): string {
    if (sequence === '\x1bc') filter.isStale = true
    const modes = list?.split(';') ?? []
    if (modes.includes(MARKED_PASTES)) filter.wantsPasteMarks = action === 'h'
    const others = modes.filter((mode) => mode !== MARKED_PASTES && !ALTERNATE_SCREEN.includes(mode))
    const kept = others.length > 0 ? `\x1b[?${others.join(';')}${action}` : ''
    if (!modes.some((mode) => ALTERNATE_SCREEN.includes(mode)) || isOnAlternate === (action === 'h')) return kept
    isOnAlternate = action === 'h'
    filter.isStale ||= !isOnAlternate
    return `${kept}\x1b[2J`
  }

  const filter = {
    isStale: false,
    wantsPasteMarks: false,
    apply: (bytes: Uint8Array): string =>
      withoutQueries(decoder.decode(bytes, { stream: true })).replace(OUTLASTING, replacement),
  }
  return filter
}
