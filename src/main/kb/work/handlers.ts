import type { CodeIndex } from '../../code/code-index'
import type { Handlers } from '../../platform/handlers'
import { callerDefaults } from '../../sessions/callers'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import { contextOf } from '../context'
import type { Knowledge } from '../knowledge'

export function kbWorkHandlers(services: SessionNeeds & { sessions: Sessions; knowledge: Knowledge; code: CodeIndex }) {
  const { libraries, dispatcher } = services.knowledge
  const { repoOf, worktreeOf } = callerDefaults(services)
  return {
    async 'kb.context'({ repo, ...wishes }, { caller }) {
      const library = await libraries.at(await repoOf(repo, caller))
      const checkout = async () => (repo ? library.project.path : (await worktreeOf(undefined, caller)).path)
      // A session is given the rules when it starts. Any other client gets them here.
      return contextOf(library, { ...wishes, withRules: !caller.session }, async (reference) =>
        services.code.resolve(await checkout(), reference),
      )
    },
    'dispatch.start': async ({ repo, ...choices }, { caller }) => dispatcher.start(await repoOf(repo, caller), choices),
    'dispatch.stop': async ({ repo }, { caller }) =>
      dispatcher.stop((await libraries.at(await repoOf(repo, caller))).project.id),
    'dispatch.list': () => dispatcher.list(),
  } satisfies Partial<Handlers>
}
