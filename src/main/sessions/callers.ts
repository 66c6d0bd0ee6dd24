import { SennitError } from '../../shared/errors'
import type { Worktree } from '../../shared/project'
import type { Caller } from '../platform/handlers'
import { findWorktree } from './find-worktree'
import { repoNamed } from './place'
import type { SessionRecord } from './record'
import type { SessionNeeds, Sessions } from './sessions'

/** What an operation means when it leaves something to be understood from who is calling. */
export function callerDefaults(services: SessionNeeds & { sessions: Sessions }) {
  const { projects } = services
  const { store } = services.sessions
  const own = (caller: Caller) => store.byId(caller.session ?? '')

  return {
    nameOf: (caller: Caller) => own(caller)?.name ?? 'user',

    sessionOf(this: void, reference: string | undefined, caller: Caller): SessionRecord {
      const wanted = reference ?? caller.session
      if (wanted) return store.get(wanted)
      throw new SennitError('invalid-input', 'This is not run from a session.', { hint: 'Name one with --session.' })
    },

    repoOf: (reference: string | undefined, caller: Caller) =>
      repoNamed(projects, reference ?? (caller.session ? own(caller)?.repo : caller.cwd)),

    worktreeOf(this: void, reference: string | undefined, caller: Caller): Promise<Worktree> {
      const wanted = reference ?? own(caller)?.worktreeId ?? caller.cwd
      if (wanted) return findWorktree({ ...services, store }, wanted, own(caller)?.repo)
      throw new SennitError('invalid-input', 'No worktree was named.', { hint: 'Name a session, a branch or a path.' })
    },
  }
}
