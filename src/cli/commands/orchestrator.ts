import { afterStart, BACKGROUND, type StartOptions } from '../after-start'
import type { SennitCommand } from '../command'
import { call } from '../connect'

export function register(program: SennitCommand): void {
  program
    .command('orchestrator')
    .description('Start or resume the session that may control all others, and attach to it')
    .option(...BACKGROUND)
    .json('print the session as JSON')
    .example('sennit orchestrator')
    .action(async (options: StartOptions) => afterStart(await call('orchestrator.open', {}), options))
}
