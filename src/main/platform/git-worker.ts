import { SennitError } from '../../shared/errors'
import type { Outcome, Reply, Request } from './git-helper'
import { runGit } from './git-process'

/** An error loses its class and its code on the way between processes, so it travels as plain fields. */
function failure(error: Error & { code?: string }): Outcome {
  const { message } = error
  if (error instanceof SennitError) return { expected: { message, code: error.code, hint: error.hint } }
  return { unexpected: { message, code: error.code } }
}

const reply = (message: Reply) => process.send?.(message, () => null)

process.on('message', ({ id, call }: Request) => {
  void runGit(...call)
    .catch(failure)
    .then((outcome) => reply({ id, outcome }))
})
process.on('disconnect', () => process.exit())
reply('ready')
