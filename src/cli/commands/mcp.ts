import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { SennitCommand } from '../command'

export function register(program: SennitCommand): void {
  program
    .command('mcp')
    .description("Serve Sennit's MCP tools on standard input and output, for any client")
    .example('claude mcp add sennit -- sennit mcp')
    .action(() => void createRequire(join(__dirname, 'cli.cjs'))('./mcp-stdio.cjs'))
}
