import { isUtf8 } from 'node:buffer'
import { SennitError } from '../../../shared/errors'
import type { Caller, Handlers } from '../../platform/handlers'
import { callerDefaults } from '../callers'
import type { SessionNeeds, Sessions } from '../sessions'
import type { Documents } from './documents'

export function documentsHandlers(services: SessionNeeds & { sessions: Sessions; documents: Documents }) {
  const { notes, store } = services.documents
  const { nameOf, repoOf, worktreeOf } = callerDefaults(services)

  /** A session with no repository has only the shared store. */
  async function storeOf({ repo, shared }: { repo?: string; shared: boolean }, caller: Caller): Promise<string | null> {
    const isHomeless = !repo && services.sessions.store.byId(caller.session ?? '')?.repo === null
    return shared || isHomeless ? null : repoOf(repo, caller)
  }

  return {
    'notes.get': async ({ worktree, version, peek }, { caller, mostCharacters }) =>
      notes.get(
        (await worktreeOf(worktree, caller)).id,
        peek ? null : { name: nameOf(caller), mostCharacters },
        version,
      ),
    'notes.log': async ({ worktree }, { caller }) => notes.log((await worktreeOf(worktree, caller)).id),
    async 'notes.write'({ worktree, ...write }, { caller }) {
      if (write.force && caller.kind === 'agent') {
        throw new SennitError('forbidden', 'Only a person can overwrite notes unread.', { hint: 'Read them first.' })
      }
      return notes.write((await worktreeOf(worktree, caller)).id, write, nameOf(caller))
    },

    async 'store.get'({ key, version, ...where }, { caller }) {
      const value = await store.get(await storeOf(where, caller), key, version)
      const encoding = isUtf8(value) ? 'utf8' : 'base64'
      return { value: value.toString(encoding), encoding }
    },
    'store.put': async ({ key, value, encoding, ...where }, { caller }) =>
      store.put(await storeOf(where, caller), key, Buffer.from(value, encoding), nameOf(caller)),
    'store.append': async ({ key, line, ...where }, { caller }) =>
      store.append(await storeOf(where, caller), key, line, nameOf(caller)),
    'store.remove': async ({ key, ...where }, { caller }) =>
      store.remove(await storeOf(where, caller), key, nameOf(caller)),
    'store.list': async ({ prefix, ...where }, { caller }) => store.list(await storeOf(where, caller), prefix),
    'store.log': async ({ key, ...where }, { caller }) => store.log(await storeOf(where, caller), key),
  } satisfies Partial<Handlers>
}
