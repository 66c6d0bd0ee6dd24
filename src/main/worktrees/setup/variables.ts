import type { Session } from '../../../shared/session'
import type { Variables } from '../../platform/inherited-environment'

const includeVariable = (name: string) => `SENNIT_INCLUDE_${name.toUpperCase().replaceAll(/[^A-Z0-9]/g, '_')}_PATH`

/** What every terminal in a worktree is told about it. */
export function worktreeVariables(
  { worktreePath, repo, includes }: Pick<Session, 'worktreePath' | 'repo' | 'includes'>,
  port: number,
): Variables {
  return {
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'sennit',
    PWD: worktreePath,
    SENNIT_WORKTREE_PATH: worktreePath,
    SENNIT_PORT: String(port),
    ...Object.fromEntries(includes.map(({ name, path }) => [includeVariable(name), path])),
    ...(repo && { SENNIT_REPO_PATH: repo }),
  }
}
