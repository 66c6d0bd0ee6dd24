import type { Session } from '../../shared/session'
import type { Variables } from '../platform/inherited-environment'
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
