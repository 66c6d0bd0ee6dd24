import { SennitError } from '../shared/errors'
import { printable } from './printable'

export const canAsk = () => process.stdin.isTTY && process.stderr.isTTY

/** Returns only if the user agrees to `consequence`, or did so beforehand with `-f`. */
export async function confirm(consequence: string, options: { force?: boolean }): Promise<void> {
  if (options.force) return
  if (!canAsk()) {
    throw new SennitError('invalid-input', consequence, { hint: 'There is no terminal to ask in: add -f to go ahead.' })
  }
  const { createInterface } = await import('node:readline')
  const lines = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await new Promise<string>((resolve) => {
    lines.once('close', () => resolve('')).question(`${printable(consequence)} Go ahead? [y/N] `, resolve)
  })
  lines.close()
  if (!/^y(es)?$/i.test(answer.trim())) throw new SennitError('cancelled', 'Nothing was changed.')
}
