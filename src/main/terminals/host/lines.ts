/** Where the last `count` lines begin. Zero when there are no more than that. */
export function startOfLastLines(text: string | Buffer, count: number): number {
  if (count === 0) return text.length
  // A final newline ends the last line rather than starting another.
  let newline = text.length - 1
  for (let found = 0; found < count && newline >= 0; found++) {
    newline = newline === 0 ? -1 : text.lastIndexOf('\n', newline - 1)
  }
  return newline + 1
}

export const lastLines = (text: string, count: number) => text.slice(startOfLastLines(text, count))

export const hasMoreLines = (text: string, count: number) => startOfLastLines(text, count) > 0

export const endLine = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)

/** What to print for a reader who has seen `before`: the continuation, or after a redraw the lines that are new. */
export function textSince(before: string, now: string, atLineStart: boolean): string {
  if (now.startsWith(before)) return now.slice(before.length)
  const seen = new Set(before.split('\n'))
  const fresh = now.split(/(?<=\n)/).filter((line) => !seen.has(line.trimEnd()))
  return fresh.length > 0 && !atLineStart ? `\n${fresh.join('')}` : fresh.join('')
}
