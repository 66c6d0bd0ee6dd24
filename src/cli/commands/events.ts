import picomatch from 'picomatch'
import { SennitError } from '../../shared/errors'
import type { SennitEvent } from '../../shared/events'
import type { SennitCommand } from '../command'
import { timeLimit, wholeNumberFrom } from '../option-values'
import { printJsonLine } from '../output'
import { acrossRestarts } from '../reconnect'

interface Options {
  since?: number
  filter: string
  count?: number
  idleTimeout?: number
}

async function events({ since, filter, count = Infinity, idleTimeout }: Options): Promise<void> {
  if (filter === '') throw new SennitError('invalid-input', '--filter is empty.', { hint: "Try 'session:*'." })
  const isWanted = picomatch(filter)
  const enough = new AbortController()
  let idle: NodeJS.Timeout | undefined
  let printed = 0
  const onItem = (batch: SennitEvent[]) => {
    for (const event of batch) {
      since = event.seq
      if (enough.signal.aborted || !isWanted(event.type)) continue
      printJsonLine(event)
      idle?.refresh()
      if (++printed >= count) enough.abort()
    }
  }
  try {
    await acrossRestarts(async (engine) => {
      // Knowing where "now" is lets a restart before the first event lose nothing.
      since ??= (await engine.call('state.get', {})).seq
      if (idleTimeout !== undefined) idle ??= setTimeout(() => enough.abort(), idleTimeout)
      await engine.call('events.follow', { since }, { onItem, signal: enough.signal })
    })
  } catch (error) {
    if (!enough.signal.aborted) throw error
  } finally {
    clearTimeout(idle)
  }
}

export function register(program: SennitCommand): void {
  program
    .command('events')
    .description('Stream every change as it happens, one JSON object a line')
    .option('--since <seq>', 'start after the event with this number (default: from now)', wholeNumberFrom(0))
    .option('--filter <glob>', 'only events whose type matches', '*')
    .option('--count <count>', 'end after this many', wholeNumberFrom(1))
    .option('--idle-timeout <duration>', 'end once none has been printed for this long', timeLimit)
    .json('changes nothing: events are always JSON')
    .example("sennit events --filter 'session:{done,waiting}'")
    .example('sennit events --since 0 --idle-timeout 1s')
    .action(events)
}
