import { constants } from 'node:os'
import type { Size } from '../../shared/terminal-frames'
import { printRaw } from '../output'
import { oneLine } from '../printable'
import { cut, widthOf } from '../table'
import { keyReader, type Key } from './keys'

/** Each mode by name, since not every terminal has a soft reset and a full one would erase the user's screen. */
const PLAIN_MODES = [
  '\x18\x1b]8;;\x1b\\\x1b[0m\x1b(B\x0f\x1b[4l\x1b>\x1b[0 q',
  // tmux drops a sequence that lists them all.
  ...[1, 5, 6, 9, 45, 69, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2026, 2031, 2048].map(
    (mode) => `\x1b[?${mode}l`,
  ),
  '\x1b[r\x1b[?7;25h',
  '\x1b[>4m\x1b[<99u',
].join('')
/** Pastes are always marked, so that a pasted ctrl+b is never taken for the key. */
export const BLANK_SCREEN = `${PLAIN_MODES}\x1b[?2004h\x1b[H\x1b[J`
/** Saves the title, and switches to the alternate screen. */
const ENTER = `\x1b[22;0t\x1b[?1049h${BLANK_SCREEN}`
const LEAVE = `${PLAIN_MODES}\x1b[?2004l\x1b[?1049l\x1b[23;0t`
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const

export const outerSize = (): Size => ({ cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 })

export const inverse = (text: string) => `\x1b[0;7m${text}\x1b[0m`

/** Draws a line over what is on screen, against the right edge of the top row or the left of the bottom one. */
export function drawLabel(text: string, edge: 'top' | 'bottom'): void {
  const { cols, rows } = outerSize()
  const label = cut(` ${oneLine(text)} `, cols)
  const place = edge === 'top' ? `\x1b[1;${cols - widthOf(label) + 1}H` : `\x1b[${rows};1H\x1b[0m\x1b[K`
  printRaw(`\x1b7${place}${inverse(label)}\x1b8`)
}

/** Fills the screen with lines that fit it, without the flicker of clearing it first. */
export function drawPage(lines: string[], footer: string): void {
  printRaw(`\x1b[?25l\x1b[H${lines.map((line) => `\x1b[K${line}\r\n`).join('')}\x1b[J`)
  drawLabel(footer, 'bottom')
}

/** Takes over the user's terminal until the returned function is called or the process ends, whatever ends it. */
export function takeTerminal(events: { onKeys(keys: Key[]): void; onResize(): void }): () => void {
  const { stdin, stdout } = process
  const keys = keyReader((read) => events.onKeys(read))
  const onResize = () => events.onResize()
  const onSignal = (signal: (typeof SIGNALS)[number]) => process.exit(128 + constants.signals[signal])
  const onHangUp = () => onSignal('SIGHUP')

  function giveBack(): void {
    keys.dispose()
    for (const signal of SIGNALS) process.off(signal, onSignal)
    process.off('exit', giveBack)
    stdout.off('resize', onResize)
    printRaw(LEAVE)
    stdin.setRawMode(false).pause().off('data', keys.read).off('end', onHangUp).off('error', onHangUp)
  }

  for (const signal of SIGNALS) process.on(signal, onSignal)
  process.on('exit', giveBack)
  stdout.on('resize', onResize)
  stdin.on('error', onHangUp).on('end', onHangUp).setRawMode(true).on('data', keys.read).resume()
  printRaw(ENTER)
  return giveBack
}
