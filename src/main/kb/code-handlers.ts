import type { CodeIndex } from '../code/code-index'
import type { Handlers } from '../platform/handlers'
import { callerDefaults } from '../sessions/callers'
import type { SessionNeeds, Sessions } from '../sessions/sessions'

export function codeHandlers(services: SessionNeeds & { sessions: Sessions; code: CodeIndex }) {
  const defaults = callerDefaults(services)
  return {
    'code.query': async (query, { caller }) =>
      services.code.query((await defaults.worktreeOf(query.worktree, caller)).path, query),
  } satisfies Partial<Handlers>
}
