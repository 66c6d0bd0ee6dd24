import type { Session } from '../../shared/session'
import type { Variables } from '../platform/inherited-environment'

/** What every terminal of a session is told about it. */
export function sessionVariables(session: Session): Variables {
  return {
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'sennit',
    PWD: session.worktreePath,
    SENNIT_SESSION_ID: session.id,
    SENNIT_SESSION_NAME: session.name,
    SENNIT_WORKTREE_PATH: session.worktreePath,
    ...(session.repo && { SENNIT_REPO_PATH: session.repo }),
  }
}
