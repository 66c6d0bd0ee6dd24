import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { worktree as worktreeArgument } from '../option-values'
import { report, tell } from '../output'

export function register(program: SennitCommand): void {
  const command = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .argument('<session>', 'its name or id')
      .argument('<worktree>', 'a path, a branch or a session', worktreeArgument)
      .json('print the session as JSON')

  command('link', 'Let a session read another worktree, and tell it so')
    .option('--write', 'let it edit there too')
    .example('sennit link web-form api-endpoint')
    .action(async (session: string, worktree: string, options: JsonOption & { write?: boolean }) => {
      const linked = await call('link.add', { session, worktree, write: options.write })
      report(options, linked, () =>
        tell(`${linked.name} can now ${options.write ? 'read and edit' : 'read'} ${worktree}.`),
      )
    })
  command('unlink', 'Take a link away')
    .example('sennit unlink web-form api-endpoint')
    .action(async (session: string, worktree: string, options: JsonOption) =>
      report(options, await call('link.remove', { session, worktree })),
    )
}
