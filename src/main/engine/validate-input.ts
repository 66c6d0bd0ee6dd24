import { z } from 'zod'
import type { Operation } from '../../shared/contract/operation'
import { SennitError } from '../../shared/errors'
import { plainWords, shortened } from '../../shared/plain-words'

export function validate({ input }: Operation, value: unknown): object {
  const result = input.safeParse(value, { error: plainWords })
  if (result.success) return result.data
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `Invalid ${shortened(z.core.toDotPath(path))}: ${message}` : message,
  )
  throw new SennitError('invalid-input', problems.slice(0, 3).join(' '))
}
