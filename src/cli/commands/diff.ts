import { styleText } from 'node:util'
import { shellQuote } from '../../main/platform/shell-quote'
import type { RepoChanges } from '../../shared/contract/changes'
import { SennitError } from '../../shared/errors'
import { leftOutInWords, namesInWords } from '../../shared/left-out'
import type { JsonOption, SennitCommand } from '../command'
import { call, withEngine } from '../connect'
import { wholeNumberFrom } from '../option-values'
import { flushed, print, printRaw, report, tell } from '../output'
import { spelledOut } from '../printable'
import { printTable } from '../table'
import { inWorktreeOf } from '../worktree-paths'

interface DiffOptions extends JsonOption {
  stat?: boolean
  repo?: string
  checkpoint?: number
  since?: number
}

const COLOURS: Record<string, 'green' | 'red' | 'cyan' | 'bold'> = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' }

function forTerminal(patch: string): string {
  const lines = spelledOut(patch.replaceAll('\r\n', '\n')).split('\n')
  const paint = (line: string, colour = COLOURS[line.charAt(0)]) => (colour ? styleText(colour, line) : line)
  return (process.stdout.hasColors() ? lines.map((line) => paint(line)) : lines).join('\n')
}

/** Prints whole lines, since a piece can end inside a line or a character. A patch ends with a line feed. */
function terminalPrinter(): (piece: Buffer) => void {
  let rest: Buffer[] = []
  return (piece) => {
    const end = piece.lastIndexOf('\n') + 1
    if (end > 0) printRaw(forTerminal(Buffer.concat([...rest, piece.subarray(0, end)]).toString()))
    rest = end > 0 ? [piece.subarray(end)] : [...rest, piece]
  }
}

function chosen(all: RepoChanges[], name: string | undefined): RepoChanges[] {
  const repos = all.filter(({ repo }) => name === undefined || repo === name)
  if (repos.length > 0) return repos
  throw new SennitError('not-found', `The session does not work in a repository called "${name}".`, {
    hint: `It works in ${all.map(({ repo }) => repo).join(', ')}.`,
  })
}

const diff = (session: string, options: DiffOptions) =>
  withEngine(async (engine) => {
    const { checkpoint, since } = options
    const repos = chosen(await engine.call('changes.get', { session, checkpoint, since }), options.repo)
    const files = repos.flatMap(({ repo, files: own }) => own.map((file) => ({ repo, ...file })))
    for (const { repo, leftOut } of repos)
      if (leftOut.length > 0) tell(`Left out of ${repo}: ${leftOutInWords(leftOut)}.`)
    if (options.json) return report(options, files)
    if (files.length === 0) return tell('No changes.')
    if (options.stat) {
      return printTable(files, {
        ...(repos.length > 1 && { REPO: ({ repo }) => repo }),
        CHANGE: ({ kind }) => kind,
        LINES: ({ binary, added, removed }) => (binary ? 'binary' : `+${added} -${removed}`),
        FILE: ({ path, oldPath }) => (oldPath ? `${oldPath} → ${path}` : path),
      })
    }
    const { isTTY } = process.stdout
    for (const { repo, worktreeId } of repos.filter((each) => each.files.length > 0)) {
      // A patch applies to one repository.
      if (!isTTY && worktreeId !== repos[0]?.worktreeId) {
        tell(`${repo} has changes too. Its patch is \`sennit diff ${session} --repo ${shellQuote(repo)}\`.`)
        continue
      }
      if (isTTY && repos.length > 1) print(`# ${repo}`)
      const printPiece = isTTY ? terminalPrinter() : printRaw
      const onItem = (piece: string) => (printPiece(Buffer.from(piece, 'base64')), flushed())
      await engine.call('changes.patch', { session, checkpoint, since, worktreeId, binary: !isTTY }, { onItem })
    }
  })

async function discard(session: string, given: string[], options: JsonOption & { repo?: string }): Promise<void> {
  const { paths, included = options.repo } = await inWorktreeOf(session, given, options.repo)
  const [repo] = included ? chosen(await call('changes.get', { session }), included) : []
  const result = await call('changes.discard', { session, worktreeId: repo?.worktreeId, paths })
  const { undo, note } = result
  report(options, result, () => {
    const what = `${namesInWords(paths.map((path) => (path === '.' ? 'every change' : path)))}${repo ? ` in ${repo.repo}` : ''}`
    tell(
      undo === null
        ? 'No file had to change.'
        : `Discarded ${what}. To undo: sennit checkpoint restore ${session} ${undo}`,
    )
    if (note) tell(note)
  })
}

export function register(program: SennitCommand): void {
  program
    .command('diff')
    .description("Show a session's changes against its base, committed or not")
    .argument('<session>', 'its name or id')
    .option('--stat', 'list the files instead')
    .option('--repo <name>', 'only this one of the repositories it works in')
    .option('--checkpoint <number>', 'what changed up to this checkpoint from the one before', wholeNumberFrom(1))
    .option('--since <number>', 'what has changed since this checkpoint', wholeNumberFrom(1))
    .json('list the files as JSON')
    .example('sennit diff auth --stat')
    .example('sennit diff auth | git apply')
    .action(diff)
  program
    .command('discard')
    .description("Put files of a session back to the base's version. A checkpoint undoes it")
    .argument('<session>', 'its name or id')
    .argument('<paths...>', 'files or folders, as `sennit diff` names them')
    .option('--repo <name>', 'in this one of the repositories it works in')
    .json()
    .example('sennit discard auth package-lock.json docs')
    .action(discard)
}
