import type { Session } from '../../shared/session'
import type { Variables } from '../platform/inherited-environment'

const includeVariable = (name: string) => `SENNIT_INCLUDE_${name.toUpperCase().replaceAll(/[^A-Z0-9]/g, '_')}_PATH`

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
    ...Object.fromEntries(session.includes.map(({ name, path }) => [includeVariable(name), path])),
    ...(session.repo && { SENNIT_REPO_PATH: session.repo }),
  }
}
