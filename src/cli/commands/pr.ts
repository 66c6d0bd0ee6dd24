import type { SennitCommand } from '../command'

export function register(_program: SennitCommand): void {}
