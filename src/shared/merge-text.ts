import { diffIndices } from 'node-diff3'

interface Hunk {
  start: number
  end: number
  text: string
  side: 0 | 1
}

export interface Merged {
  text: string
  /** False when both changed the same words, and the text holds both versions of those lines. */
  clean: boolean
}

/** The diff is quadratic in repeated pieces, so a longer stretch counts as rewritten whole. */
const MOST_COMPARED = 3000

const lines = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? []
const words = (text: string) => text.match(/\s+|\S+/g) ?? []

function hunksOf(base: string[], changed: string[], side: 0 | 1): Hunk[] {
  const shorter = Math.min(base.length, changed.length)
  let [head, tail] = [0, 0]
  while (head < shorter && base[head] === changed[head]) head++
  while (tail < shorter - head && base.at(-1 - tail) === changed.at(-1 - tail)) tail++
  const [old = [], next = []] = [base, changed].map((pieces) => pieces.slice(head, pieces.length - tail))
  if (old.length + next.length > MOST_COMPARED)
    return [{ start: head, end: head + old.length, text: next.join(''), side }]
  return diffIndices(old, next).map(({ buffer1: [start, length], buffer2Content }) => ({
    start: head + start,
    end: head + start + length,
    text: buffer2Content.join(''),
    side,
  }))
}

/** Unlike diff3, changes that only touch do not clash. `settle` decides the ones that overlap. */
function mergePieces(
  split: (text: string) => string[],
  texts: [string, string, string],
  settle: typeof mergeText,
): Merged {
  const [base = [], ours = [], theirs = []] = texts.map(split)
  const hunks = [...hunksOf(base, ours, 0), ...hunksOf(base, theirs, 1)].toSorted(
    (a, b) => a.start - b.start || a.end - b.end,
  )
  const merged = { text: '', clean: true }
  let position = 0
  for (let first = hunks.shift(); first; first = hunks.shift()) {
    const { start } = first
    const group = [first]
    let { end } = first
    for (let next = hunks[0]; next && (next.start < end || next.end === start); next = hunks[0]) {
      group.push(...hunks.splice(0, 1))
      end = Math.max(end, next.end)
    }
    const [was = '', mine = '', yours = ''] = [null, 0, 1].map((side) => {
      const pieces: string[] = base.slice(start, end)
      for (const hunk of group.toReversed())
        if (hunk.side === side) pieces.splice(hunk.start - start, hunk.end - hunk.start, hunk.text)
      return pieces.join('')
    })
    const isOneChange = mine === was || yours === was || mine === yours
    const part = isOneChange ? { text: mine === was ? yours : mine, clean: true } : settle(was, mine, yours)
    merged.text += base.slice(position, start).join('') + part.text
    merged.clean &&= part.clean
    position = end
  }
  return { ...merged, text: merged.text + base.slice(position).join('') }
}

function mergeLines(base: string, ours: string, theirs: string): Merged {
  if (base === '')
    return { text: ours.startsWith(theirs) ? ours : theirs.startsWith(ours) ? theirs : ours + theirs, clean: true }
  const byWord = mergePieces(words, [base, ours, theirs], () => ({ text: '', clean: false }))
  return byWord.clean ? byWord : { text: ours + theirs, clean: false }
}

/** Joins two texts that grew from `base`, by line and then by word. Nothing either side wrote is dropped. */
export function mergeText(base: string, ours: string, theirs: string): Merged {
  if (ours === base || ours === theirs) return { text: theirs, clean: true }
  if (theirs === base) return { text: ours, clean: true }
  // With every line ended, adding one after the last does not count as changing the last.
  const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)
  const { text, clean } = mergePieces(lines, [ended(base), ended(ours), ended(theirs)], mergeLines)
  return { text: ours.endsWith('\n') || theirs.endsWith('\n') ? text : text.slice(0, -1), clean }
}
