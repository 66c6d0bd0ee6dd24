import { join } from 'node:path'
import type { Session } from '../../shared/session'
import type { Variables } from '../platform/inherited-environment'
import type { Paths } from '../platform/paths'
import type { Setup } from '../worktrees/setup/setup'
import { worktreeVariables } from '../worktrees/setup/variables'

/** What every terminal of a session is told about it. */
export async function sessionVariables(setup: Setup, session: Session): Promise<Variables> {
  return {
    ...worktreeVariables(session, await setup.portOf(session.worktreeId)),
    SENNIT_SESSION_ID: session.id,
    SENNIT_SESSION_NAME: session.name,
  }
}

/** Where a member of a scenario finds its manifest. A mirror can see this folder too. */
export const manifestPath = (paths: Paths, sessionId: string) => join(paths.sessions, sessionId, 'scenario.json')
