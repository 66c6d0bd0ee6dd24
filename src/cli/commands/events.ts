import type { SennitCommand } from '../command'
import { followEvents, withEventOptions, type EventOptions } from '../follow-events'
import { printJsonLine } from '../output'

export function register(program: SennitCommand): void {
  withEventOptions(program.command('events'))
    .description('Stream every change as it happens, one JSON object a line')
    .json('changes nothing: events are always JSON')
    .example("sennit events --filter 'session:{done,waiting}'")
    .example('sennit events --since 0 --idle-timeout 1s')
    .action((options: EventOptions) => followEvents(options, () => true, printJsonLine))
}
