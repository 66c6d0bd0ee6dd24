import { explain, SennitError } from '../shared/errors'
import { EXIT } from './exit-codes'
import { tell } from './output'

/** Acts on all at once. One that fails is reported and fails the command, but does not hold up the others. */
export async function forEachSession<Result>(
  names: string[],
  act: (session: string) => Promise<Result>,
): Promise<Result[]> {
  const outcomes = await Promise.allSettled([...new Set(names)].map(act))
  return outcomes.flatMap((outcome) => {
    if (outcome.status === 'fulfilled') return [outcome.value]
    if (outcomes.length === 1 || !(outcome.reason instanceof SennitError)) throw outcome.reason
    tell(`error: ${explain(outcome.reason)}`)
    process.exitCode = EXIT.failure
    return []
  })
}
