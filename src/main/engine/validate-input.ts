import { z } from 'zod'
import type { Operation } from '../../shared/contract/operation'
import { SennitError } from '../../shared/errors'
import { plainWords, shortened } from '../../shared/plain-words'

export function validate({ input }: Operation, value: unknown): object {
  const result = input.safeParse(value, { error: plainWords })
  if (result.success) return result.data
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => ({ path: shortened(z.core.toDotPath(path)), problem: message }))
  const sentences = problems.map(({ path, problem }) => (path ? `Invalid ${path}: ${problem}` : problem))
  throw new SennitError('invalid-input', sentences.join(' '), { field: problems.find(({ path }) => path) })
}
