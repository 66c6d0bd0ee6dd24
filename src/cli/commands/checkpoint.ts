import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { wholeNumberFrom } from '../option-values'
import { report, tell } from '../output'
import { printTable } from '../table'

export function register(program: SennitCommand): void {
  const checkpoint = program
    .command('checkpoint')
    .description("List a session's checkpoints, and go back to one")
    .example('sennit checkpoint list auth')
  checkpoint
    .command('list')
    .description("List the checkpoints of a session's worktree, latest first")
    .argument('<session>', 'its name or id')
    .json()
    .example('sennit checkpoint list auth')
    .action(async (session: string, options: JsonOption) => {
      const checkpoints = await call('checkpoint.list', { session })
      report(options, checkpoints, () => {
        if (checkpoints.length === 0) return tell('No checkpoints yet. The first is taken when an agent starts a turn.')
        printTable(checkpoints, {
          NUMBER: ({ number }) => String(number),
          WHEN: ({ createdAt }) => createdAt,
          BY: ({ by }) => by,
          FILES: ({ changes }) =>
            changes.files > 0 ? `${changes.files} (+${changes.added} -${changes.removed})` : null,
          TITLE: ({ title }) => title,
        })
      })
    })
  checkpoint
    .command('restore')
    .description('Put the files back as they were at a checkpoint. Commits stay, and it can be undone')
    .argument('<session>', 'its name or id')
    .argument('<number>', 'as `sennit checkpoint list` shows it', wholeNumberFrom(1))
    .json()
    .example('sennit checkpoint restore auth 3')
    .action(async (session: string, number: number, options: JsonOption) => {
      const result = await call('checkpoint.restore', { session, checkpoint: number })
      report(options, result, () =>
        tell(
          result.undo === null
            ? `The files are already as they were at checkpoint ${number}.`
            : `Went back to checkpoint ${number}. To undo: sennit checkpoint restore ${session} ${result.undo}`,
        ),
      )
    })
}
