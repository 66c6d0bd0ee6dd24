import { byteStream } from '../../src/main/platform/sockets'
import { greet } from '../../src/shared/connection'
import { viewTerminal } from '../../src/shared/terminal-viewer'
import { until } from '../sandbox'

export const press = (sennit, session, keys) => sennit.call('session.type', { session, text: keys, submit: false })

/** Sends keys from a viewer of the terminal, as the window does. */
export async function typeAsPerson(sennit, session, keys) {
  const { id } = await sennit.call('session.get', { session })
  const stream = greet(byteStream(await sennit.socket()), { channel: 'terminal', terminal: id })
  await new Promise((done) => {
    const viewer = viewTerminal(stream, {
      onSnapshot: () => viewer.input(keys),
      onOutput: () => done(viewer.close()),
      onResize() {},
      onExit() {},
      onClose: done,
    })
  })
}

/**
 * Presses a key until the dialog on screen has gone, and resolves to the session. Claude drops keys for a moment
 * after a dialog opens, so that typing ahead cannot answer it.
 */
export async function answerDialog(sennit, session, key) {
  const { attention } = await sennit.reaches(session, { status: 'waiting' })
  const hasGone = (now) => now.attention?.id !== attention.id
  return until(async () => {
    const now = await sennit.call('session.get', { session })
    if (hasGone(now)) return now
    await press(sennit, session, key)
    return sennit.reaches(session, hasGone, { timeout: 2000 })
  })
}
