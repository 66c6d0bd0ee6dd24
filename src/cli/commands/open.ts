import type { SennitCommand } from '../command'
import { openApp } from '../open-app'

export function register(program: SennitCommand): void {
  program
    .command('open')
    .description('Open the app, as bare `sennit` does')
    .option('--browser', 'open it in a browser instead, and print its URL')
    .example('sennit open')
    .example('sennit open --browser')
    .action(({ browser = false }: { browser?: boolean }) => openApp({ browser }))
}
