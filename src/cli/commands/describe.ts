import { remarksOnCommits } from '../../shared/committed'
import { SennitError } from '../../shared/errors'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { print, report, tell } from '../output'
import { readTextFile, textFrom } from '../text-input'
import { repeated } from '../option-values'
import { inWorktreeOf } from '../worktree-paths'

interface TextOptions extends JsonOption {
  file?: string
}

async function describe(title: string, text: string | undefined, options: TextOptions & { session?: string }) {
  const { session, file } = options
  if (session === undefined && !process.env.SENNIT_TOKEN) {
    throw new SennitError('invalid-input', "`sennit describe` describes a session's work, and this is not a session.", {
      hint: 'Name one with --session.',
    })
  }
  const body = (text ?? file) === undefined ? '' : await textFrom(text, options)
  report(options, await call('session.describe', { session, title, body }))
}

async function commit(
  session: string,
  text: string | undefined,
  options: TextOptions & { message?: string; only?: string[] },
) {
  const argument = text ?? options.message
  const piped = async () => (process.stdin.isTTY ? '' : readTextFile('-'))
  const given = (argument ?? options.file) === undefined ? (await piped()) || null : await textFrom(argument, options)
  const message = given ?? (await call('commit.message', { session }))
  const { paths, included } = options.only ? await inWorktreeOf(session, options.only) : {}
  if (included) {
    throw new SennitError('invalid-input', `--only cannot choose files of ${included}, an included repository.`, {
      hint: 'Commit them there with git, or leave --only out.',
    })
  }
  const commits = await call('changes.commit', { session, message, paths })
  report(options, commits, () => commits.forEach((each) => print(`${each.commit.slice(0, 10)} ${each.repo}`)))
  if (given === null) tell(message)
  remarksOnCommits(commits).forEach(tell)
}

export function register(program: SennitCommand): void {
  program
    .command('commit')
    .description("Commit all that is uncommitted in a session's worktrees")
    .argument('<session>', 'its name or id')
    .argument('[message]', 'the commit message (default: stdin, or else one that says what was done)')
    .option('-m, --message <message>', 'the same, as git takes it')
    .option('--file <file>', 'read the message from a file')
    .option('--only <path>', 'commit only this file or folder; repeat it for more', repeated)
    .json()
    .example('sennit commit auth "Refresh tokens before they expire"')
    .action(commit)

  program
    .command('describe')
    .description("Say what a session's work changes and why, for its commit and pull request")
    .argument('<title>', 'one short line')
    .argument('[body]', 'Markdown')
    .option('--session <session>', 'whose work (default: the calling session)')
    .option('--file <file>', 'read the body from a file, or - for standard input')
    .json('print the description as JSON')
    .example('sennit describe "Refresh tokens before they expire" "Long uploads failed after an hour."')
    .action(describe)
}
