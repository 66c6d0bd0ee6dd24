import type { Caller, Handlers } from '../../platform/handlers'
import { expandHome } from '../../platform/paths'
import { callerDefaults } from '../../sessions/callers'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import type { Knowledge } from '../knowledge'
import { importFrom, sourceOf } from './import'
import { pull, push } from './remote'

export function kbSharingHandlers(services: SessionNeeds & { sessions: Sessions; knowledge: Knowledge }) {
  const { libraries } = services.knowledge
  const { repoOf } = callerDefaults(services)

  async function openOrMake(reference: string | undefined, caller: Caller) {
    const repo = await repoOf(reference, caller)
    if (libraries.stateAt(repo) === 'none') await libraries.init(repo)
    return libraries.at(repo)
  }

  return {
    async 'kb.import'({ repo, folder }, { caller }) {
      const source = sourceOf(expandHome(folder))
      const library = await openOrMake(repo, caller)
      return library.edit('import', (edit) => importFrom(library, edit, source))
    },
    'kb.pull': async ({ repo, remote }, { caller }) => pull(services.git, await openOrMake(repo, caller), remote),
    'kb.push': async ({ repo, remote }, { caller }) => ({
      remote: await push(services.git, await libraries.at(await repoOf(repo, caller)), remote),
    }),
  } satisfies Partial<Handlers>
}
