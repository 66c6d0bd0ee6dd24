import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import { linesIn, type Side } from './commented-lines'

/** An editor prepares all of its changes at once, and for this many lines that takes a few milliseconds. */
const MOST_CHANGED_LINES = 400
const CONTEXT_LINES = 3

/** A stretch of a diff that one editor shows. */
export interface DiffPart {
  /** How many lines of the file come before it. */
  offset: Record<Side, number>
  /** Where another part follows, the last line is an empty one that the file does not have. */
  lines: Record<Side, string[]>
  /** Counted from the start of the part. The first piece of each of the file's hunks has the `whole` of that. */
  hunks: (Hunk & { whole?: Hunk })[]
  isLast: boolean
}

export const sizeOf = ({ before, after }: Hunk) => before[1] - before[0] + after[1] - after[0]

function piecesOf(whole: Hunk): DiffPart['hunks'] {
  const count = Math.ceil(
    Math.max(...[whole.before, whole.after].map(([start, end]) => end - start)) / MOST_CHANGED_LINES,
  )
  const span = ([start, end]: Hunk[Side], index: number): Hunk[Side] => [
    Math.min(start + index * MOST_CHANGED_LINES, end),
    Math.min(start + (index + 1) * MOST_CHANGED_LINES, end),
  ]
  return Array.from({ length: count }, (_, index) => ({
    before: span(whole.before, index),
    after: span(whole.after, index),
    whole: index === 0 ? whole : undefined,
  }))
}

/** Most diffs are one part. */
export function partsOf(file: Pick<FileDiff, Side | 'hunks'>): DiffPart[] {
  const all = { before: linesIn(file.before), after: linesIn(file.after) }
  const groups = [{ offset: { before: 0, after: 0 }, hunks: [] as DiffPart['hunks'], size: 0 }]
  for (const hunk of file.hunks.flatMap(piecesOf)) {
    const last = groups.at(-1)
    if (last && last.size < MOST_CHANGED_LINES) {
      last.hunks.push(hunk)
      last.size += sizeOf(hunk)
      continue
    }
    const context = Math.min(CONTEXT_LINES, hunk.after[0] - (last?.hunks.at(-1)?.after[1] ?? 0))
    groups.push({
      offset: { before: hunk.before[0] - context, after: hunk.after[0] - context },
      hunks: [hunk],
      size: sizeOf(hunk),
    })
  }
  return groups.map(({ offset, hunks }, index) => {
    const next = groups[index + 1]?.offset
    const linesOn = (side: Side) => {
      const own = all[side].slice(offset[side], next?.[side])
      return next || own.length === 0 ? [...own, ''] : own
    }
    const moved = (hunk: Hunk, side: Side): Hunk[Side] => [hunk[side][0] - offset[side], hunk[side][1] - offset[side]]
    return {
      offset,
      lines: { before: linesOn('before'), after: linesOn('after') },
      hunks: hunks.map((hunk) => ({ before: moved(hunk, 'before'), after: moved(hunk, 'after'), whole: hunk.whole })),
      isLast: !next,
    }
  })
}
