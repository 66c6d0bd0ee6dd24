import { SennitError } from '../../shared/errors'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { report } from '../output'
import { textFrom } from '../text-input'

interface TextOptions extends JsonOption {
  file?: string
}

async function type(session: string, argument: string | undefined, options: TextOptions & { newline: boolean }) {
  const text = await textFrom(argument, { file: options.file, exact: !options.newline })
  report(options, await call('session.type', { session, text, submit: options.newline }))
}

async function status(argument: string | undefined, options: TextOptions & { session?: string }) {
  if (options.session === undefined && !process.env.SENNIT_TOKEN) {
    throw new SennitError('invalid-input', "`sennit status` sets a session's summary, and this is not a session.", {
      hint: 'Name one with --session. To see how sessions are doing, run `sennit list`.',
    })
  }
  const text = await textFrom(argument, options)
  report(options, await call('session.setSummary', { session: options.session, text }))
}

export function register(program: SennitCommand): void {
  program
    .command('type')
    .description('Type into a session and press Enter')
    .argument('<session>', 'its name or id')
    .argument('[text]', 'what to type (default: stdin)')
    .option('--file <file>', 'read the text from a file')
    .option('--no-newline', 'send the text as raw keys, without Enter; the only way into a waiting session')
    .json('print the session as JSON')
    .example('sennit type auth "Now add tests"')
    .example('sennit type auth --no-newline 1')
    .action(type)

  program
    .command('status')
    .description("Set the one-line summary on a session's card")
    .argument('[text]', 'the summary (default: stdin); "" removes it')
    .option('--session <session>', 'whose summary (default: the calling session)')
    .option('--file <file>', 'read the text from a file')
    .json('print the session as JSON')
    .example('sennit status "Migrating the schema, 3 of 7 tables"')
    .example('sennit status --session auth "Ready for review"')
    .action(status)
}
