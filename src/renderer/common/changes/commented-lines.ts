import type { Hunk } from '../../../shared/contract/changes'

const MOST_QUOTED_CHARACTERS = 1000
const CONTEXT_LINES = 3
/** A line shorter than this, such as a closing brace, is not recognised without its neighbours. */
const TELLING_CHARACTERS = 12

export type Side = 'before' | 'after'

/** What a comment is about. Its side is `before` only for lines that the change has removed. */
export interface Lines {
  side: Side
  first: number
  last: number
  /** The code as it stood when the comment was begun, since the file may change afterwards. */
  code: string
  /** Where they stood after the change, or would have, with the lines around that place, nearest first. */
  context?: { line: number; above: string[]; below: string[] }
}

export const linesIn = (text: string) => text.split(/\r?\n/)

/** Describes the lines from `first` to `last`, counted from one, on one side of a diff. */
export function linesAt(
  file: Record<Side, string> & { hunks: Hunk[] },
  side: Side,
  first: number,
  last: number,
): Lines {
  const after = linesIn(file.after)
  const own = side === 'after' ? after : linesIn(file.before)
  const code = own
    .slice(first - 1, last)
    .join('\n')
    .slice(0, MOST_QUOTED_CHARACTERS)
  const contextAt = (start: number, count: number) => ({
    line: start + 1,
    above: after.slice(Math.max(0, start - CONTEXT_LINES), start).toReversed(),
    below: after.slice(start + count, start + count + CONTEXT_LINES),
  })
  const hunks = side === 'before' ? file.hunks : []
  const removing = hunks.find(({ before: [start, end] }) => start < end && start < last && end >= first)
  if (removing) return { side, first, last, code, context: contextAt(removing.after[0], 0) }
  const earlier = hunks.findLast(({ before }) => before[1] < first)
  const shift = earlier ? earlier.after[1] - earlier.before[1] : 0
  const context = contextAt(first - 1 + shift, last - first + 1)
  return { side: 'after', first: first + shift, last: last + shift, code, context }
}

/** Finds the lines in the file as it is now. If they are gone, `line` is where they would be, or null if that is unknown. */
export function locate(
  present: string,
  { side, first, last, code, context }: Lines,
): { line: number | null; isThere: boolean } {
  const lines = linesIn(present)
  const { line = first, above = [], below = [] } = context ?? {}
  const count = side === 'after' ? last - first + 1 : 0
  const agreeing = (wanted: string[], at: (step: number) => number) =>
    wanted.filter((text, step) => text.trim() && lines[at(step)] === text).length
  const best = (starts: number[], length: number) =>
    starts
      .map((start) => ({
        line: start + 1,
        score: agreeing(above, (step) => start - 1 - step) + agreeing(below, (step) => start + length + step),
      }))
      .toSorted((a, b) => b.score - a.score || Math.abs(a.line - line) - Math.abs(b.line - line))[0]
  const holdsCode = (start: number) => {
    const text = lines.slice(start, start + count).join('\n')
    return code.length < MOST_QUOTED_CHARACTERS ? text === code : text.startsWith(code)
  }
  const same = count > 0 ? [...lines.keys()].filter(holdsCode) : []
  const found = best(same, count)
  const isTelling = same.length === 1 && code.trim().length >= TELLING_CHARACTERS
  if (found && (found.score > 0 || isTelling || found.line === line)) return { line: found.line, isThere: true }
  const gap = best([...lines.keys()], count)
  return { line: gap && gap.score > 0 ? gap.line : null, isThere: false }
}
