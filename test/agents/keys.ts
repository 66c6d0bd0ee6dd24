import { until } from '../sandbox'

export const press = (sennit, session, keys) => sennit.call('session.type', { session, text: keys, submit: false })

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
