import type { Input } from '../shared/contract'
import { tell } from './output'
import { acrossRestarts } from './reconnect'
import { unseenText } from './unseen-text'

/** How far back to look, after a restart of the engine, for the place where the stream broke off. */
const CATCH_UP_LINES = 10_000
const REMEMBERED_CHARACTERS = 20_000

/** Streams a session's terminal until its process ends. After a restart of the engine it goes on where it was. */
export async function followLogs(
  request: Omit<Input<'session.logs'>, 'follow'>,
  onText: (text: string) => void,
  signal?: AbortSignal,
): Promise<void> {
  let seen = ''
  await acrossRestarts((engine) => {
    let catchingUp = seen !== ''
    const lines = catchingUp ? CATCH_UP_LINES : request.lines
    const onItem = (item: string) => {
      const unseen = catchingUp ? unseenText(seen, item) : item
      if (unseen === null) tell('warning: The engine restarted, and some output may be missing or repeated here.')
      const text = unseen ?? item
      catchingUp = false
      seen = (seen + text).slice(-REMEMBERED_CHARACTERS)
      if (text) onText(text)
    }
    return engine.call('session.logs', { ...request, lines, follow: true }, { onItem, signal })
  })
}
