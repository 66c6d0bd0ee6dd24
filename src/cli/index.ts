import { CommanderError } from 'commander'
import { hasCode, SennitError } from '../shared/errors'
import { EXIT } from './exit-codes'
import { tell } from './output'
import { buildProgram } from './program'

function exitCodeFor(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage
  tell(`error: ${error instanceof Error ? error.message : String(error)}`)
  if (error instanceof SennitError && error.hint) tell(error.hint)
  return hasCode(error, 'invalid-input') ? EXIT.usage : EXIT.failure
}

async function main(args: string[]): Promise<void> {
  try {
    const program = await buildProgram(args[0])
    await program.parseAsync(args, { from: 'user' })
  } catch (error) {
    process.exitCode = exitCodeFor(error)
  }
}

const args = process.argv.slice(2)
void main(args.length > 0 ? args : ['open'])
