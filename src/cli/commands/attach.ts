import type { SennitCommand } from '../command'

export function register(program: SennitCommand): void {
  program
    .command('attach')
    .summary("Use a session's terminal, full-screen")
    .description(
      "Use a session's terminal, full-screen. After ctrl+b: n and p go to the next and previous session, " +
        'w picks one, o goes to the orchestrator, [ scrolls back, d detaches, and ctrl+b sends itself.',
    )
    .argument('[session]', 'its name or id (default: pick one)')
    .example('sennit attach auth')
    .action(async (session?: string) => (await import('../attach/attach')).attach(session))
}
