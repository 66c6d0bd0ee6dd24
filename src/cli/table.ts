import { print } from './output'
import { oneLine } from './printable'

const GAP = '  '
/** In a terminal too narrow for this much of the last column, rows wrap instead. */
const MIN_LAST_COLUMN = 20

/** CJK characters take two cells and combining marks none. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length
  const wide = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu)
  return Array.from(text.replace(/\p{M}/gu, '')).length + (wide?.length ?? 0)
}

function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text
  const kept = Array.from(text).slice(0, width - 1)
  while (widthOf(kept.join('')) >= width) kept.pop()
  return `${kept.join('')}…`
}

/** One line a row under the columns' headings. In a terminal the last column is cut to fit. */
export function printTable<Row>(rows: Row[], columns: Record<string, (row: Row) => string | null>): void {
  const cells = rows.map((row) => Object.values(columns).map((cell) => oneLine(cell(row) ?? '') || '-'))
  const lines = [Object.keys(columns), ...cells]
  const widths = Object.keys(columns)
    .slice(0, -1)
    .map((_, index) => Math.max(...lines.map((line) => widthOf(line[index] ?? ''))))
  const taken = widths.reduce((sum, width) => sum + width + GAP.length, 0)
  const room = Math.max((process.stdout.columns || Infinity) - taken, MIN_LAST_COLUMN)
  const fit = (cell: string, width?: number) => (width ? cell + ' '.repeat(width - widthOf(cell)) : cut(cell, room))
  print(lines.map((line) => line.map((cell, index) => fit(cell, widths[index])).join(GAP)).join('\n'))
}
