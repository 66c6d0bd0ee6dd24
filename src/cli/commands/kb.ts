import type { SennitCommand } from '../command'
import { registerCode } from './kb-code'

export function register(program: SennitCommand): void {
  registerCode(program.command('kb').example('sennit kb board'))
}
