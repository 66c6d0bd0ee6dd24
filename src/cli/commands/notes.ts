import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { worktree } from '../option-values'
import { print, report } from '../output'
import { reportRevisions } from '../revisions'
import { textFrom } from '../text-input'

interface Options extends JsonOption {
  session?: string
  file?: string
  at?: string
  force?: boolean
}

const write = (append: boolean) => async (argument: string | undefined, options: Options) => {
  const text = await textFrom(argument, options)
  const { session, at: version, force } = options
  report(
    options,
    await call('notes.write', {
      worktree: session,
      text: text && `${text.replace(/\n$/, '')}\n`,
      append,
      version,
      force,
    }),
  )
}

export function register(program: SennitCommand): void {
  const notes = program
    .command('notes')
    .description("Read and write a worktree's notes")
    .example('sennit notes get --session auth')
  const command = (name: string, description: string) =>
    notes
      .command(name)
      .description(description)
      .option('--session <session>', "whose: a session, branch or path (default: your own, or this folder's)", worktree)
      .json()
  const taking = (name: string, description: string) =>
    command(name, description)
      .argument('[text]', 'Markdown (default: stdin)')
      .option('--file <file>', 'read the text from a file')

  command('get', 'Print the notes')
    .option('--at <version>', 'an earlier version')
    .example('sennit notes get')
    .action(async (options: Options) => {
      const note = await call('notes.get', { worktree: options.session, version: options.at })
      report(options, note, () => note.text && print(note.text.replace(/\n$/, '')))
    })
  taking('set', 'Replace the notes. What others wrote since you last read them is merged in')
    .option('--at <version>', 'the version you edited, if not the one you last read')
    .option('--force', 'replace whatever is there')
    .example('sennit notes set --file plan.md')
    .action(write(false))
  taking('append', 'Add to the end of the notes')
    .example('sennit notes append "- [x] Schema migrated"')
    .action(write(true))
  command('log', 'List the versions, latest first')
    .example('sennit notes log')
    .action(async (options: Options) =>
      reportRevisions(options, await call('notes.log', { worktree: options.session })),
    )
}
