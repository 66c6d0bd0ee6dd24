import type { Spending, Tokens } from '../../../shared/usage'

/** One session's work on one day. `failed` says that a transcript of it could not be read to the end. */
export interface DayRow extends Tokens {
  day: string
  failed: number
}

const totalOf = ({ input, output, cacheRead, cacheWrite }: Tokens) => input + output + cacheRead + cacheWrite

/** No work is free, so a row without tokens is one whose tokens are unknown. */
export function spendingOf(rows: DayRow[]): Spending {
  const sum = (kind: keyof Tokens) => rows.reduce((all, row) => all + row[kind], 0)
  const tokens = {
    input: sum('input'),
    output: sum('output'),
    cacheRead: sum('cacheRead'),
    cacheWrite: sum('cacheWrite'),
  }
  const total = totalOf(tokens)
  const partial = rows.some((row) => row.failed || totalOf(row) === 0)
  return { tokens: partial && total === 0 ? null : { ...tokens, total }, partial }
}
