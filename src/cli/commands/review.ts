import type { JsonOption, SennitCommand } from '../command'
import { call, withEngine } from '../connect'
import { EXIT } from '../exit-codes'
import { forEachSession } from '../for-each-session'
import { repo } from '../option-values'
import { report, tell, tellPiece } from '../output'
import { printTable } from '../table'

async function review(options: JsonOption & { repo?: string }): Promise<void> {
  const [queue, { sessions, worktrees }] = await withEngine((engine) =>
    Promise.all([engine.call('review.queue', { repo: options.repo }), engine.call('state.get', {})]),
  )
  const rows = queue.flatMap((entry) =>
    sessions.flatMap((session) => (session.id === entry.id ? { ...session, ...entry } : [])),
  )
  report(options, rows, () => {
    if (rows.length === 0) return tell('Nothing to review.')
    printTable(rows, {
      NAME: ({ name, unread }) => (unread ? `${name} (unread)` : name),
      CHECK: ({ check, conflictsWithBase }) =>
        [check?.state, conflictsWithBase && 'conflicts'].filter(Boolean).join(', '),
      UNBLOCKS: ({ unblocks }) => (unblocks > 0 ? String(unblocks) : null),
      CHANGES({ worktreeId }) {
        const changes = worktrees.find(({ id }) => id === worktreeId)?.changes
        return changes?.files ? `+${changes.added} -${changes.removed}` : null
      },
      REPLY: ({ closingQuestion, lastReply }) => closingQuestion ?? lastReply,
    })
  })
}

/** The output of several checks would be mixed up, so then only the end of each that fails is shown. */
async function check(names: string[], options: JsonOption): Promise<void> {
  const isAlone = new Set(names).size === 1
  let isMidLine = false
  function onItem(text: string): void {
    if (!isAlone) return
    tellPiece(text)
    isMidLine = !text.endsWith('\n')
  }
  const results = await withEngine((engine) =>
    forEachSession(names, async (session) => {
      const result = await engine.call('check.run', { session }, { onItem })
      const output = !isAlone && result.state === 'failed' && result.output ? `\n${result.output}` : ''
      tell(`${isMidLine ? '\n' : ''}${result.session}: ${result.text}${output}`)
      return result
    }),
  )
  if (results.some(({ state }) => state !== 'passed')) process.exitCode = EXIT.failure
  report(options, results)
}

async function cancel(names: string[], options: JsonOption): Promise<void> {
  const cancelled = await forEachSession(names, (session) => call('check.cancel', { session }).then(() => session))
  report(options, cancelled, () => cancelled.forEach((name) => tell(`${name}: The check was cancelled.`)))
}

export function register(program: SennitCommand): void {
  program
    .command('review')
    .description('List the finished sessions that await a decision, those that are green and unblock most first')
    .option('--repo <repo>', "only those of this repository: a path or a project's name", repo)
    .json()
    .example('sennit review')
    .action(review)
  program
    .command('check')
    .description("Run the project's check on sessions' work without landing it, and exit 1 if it fails")
    .argument('<sessions...>', 'their names or ids')
    .option('--cancel', 'end their checks instead')
    .json()
    .example('sennit check auth pagination')
    .action((names: string[], options: JsonOption & { cancel?: boolean }) =>
      (options.cancel ? cancel : check)(names, options),
    )
}
