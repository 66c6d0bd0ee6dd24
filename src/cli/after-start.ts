import type { StartedSession } from '../shared/contract/sessions'
import { fullNameOf } from '../shared/machine'
import type { Session } from '../shared/session'
import type { JsonOption } from './command'
import { call } from './connect'
import { report, tell } from './output'

export interface StartOptions extends JsonOption {
  background?: boolean
}

export const BACKGROUND = ['--background', 'just start it: do not attach, and ask nothing'] as const

/** An agent's terminal is a TTY too, and nobody is there to detach from it. */
const isPersonWatching = () => process.stdin.isTTY && process.stdout.isTTY && !process.env.SENNIT_TOKEN

/** An agent refuses a policy or a lost conversation only once it runs, so this waits for it to start. */
export async function tellStartWarnings(sessions: Session[], { json, background }: StartOptions): Promise<void> {
  if (json || background) return
  const warnings = await Promise.all(sessions.map(({ id }) => call('session.startWarnings', { session: id })))
  for (const warning of warnings.flat()) tell(`warning: ${warning}`)
}

/** Says where a new session is, and takes a person at a terminal there. */
export async function afterStart(session: StartedSession, options: StartOptions): Promise<void> {
  const { agent, branch, machine, worktreePath, attention } = session
  const name = machine ? fullNameOf(session) : session.name
  report(options, session, () => tell(`Started ${name} (${agent})${branch ? ` on ${branch}` : ''} in ${worktreePath}`))
  for (const warning of session.warnings ?? []) tell(`warning: ${warning}`)
  await tellStartWarnings([session], options)
  if (options.json) return
  if (!options.background && isPersonWatching()) {
    const { setup } = (await call('state.get', {})).worktrees.find(({ id }) => id === session.worktreeId) ?? {}
    if (setup === 'approval') await (await import('./trust')).offerApproval(session.worktreeId)
    return (await import('./attach/attach')).attach(session.id)
  }
  if (attention?.kind === 'setup') tell(`${attention.text}\n\`sennit attach ${name}\` shows the ways on.`)
  else if (!options.background)
    tell(`See it with \`sennit attach ${name}\`, or follow it with \`sennit logs -f ${name}\`.`)
}
