import type { SennitCommand } from '../command'

export function registerCode(_kb: SennitCommand): void {}
