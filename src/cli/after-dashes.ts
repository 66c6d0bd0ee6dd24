/** Commander does not say which of its operands came after `--`. */
export function splitAtDashes(operands: string[]): [before: string[], after: string[]] {
  const dashes = process.argv.indexOf('--')
  const after = dashes < 0 ? [] : process.argv.slice(dashes + 1)
  return [operands.slice(0, operands.length - after.length), after]
}
