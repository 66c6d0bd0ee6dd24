import type { ValidInput } from '../../../shared/contract'
import { SennitError } from '../../../shared/errors'
import { nameProblem } from '../../../shared/session'
import type { Caller } from '../../platform/handlers'
import { newId } from '../../platform/ids'
import { freshName } from '../../worktrees/fresh-name'
import type { Uses } from '../uses'
import type { SessionCreator } from './create'
import { nameFromPrompt } from './names'

/** Returns the function that starts all of some rivals or none, and resolves to their ids. */
export function rivalsStarter({ store, creator }: Uses<'store'> & { creator: SessionCreator }) {
  return async (repo: string, { agents, attempts, ...request }: ValidInput<'rivals.start'>, caller: Caller) => {
    if (new Set(agents).size > 1 && (request.model ?? request.args?.length)) {
      throw new SennitError('invalid-input', 'A model or extra arguments suit only one agent.', {
        hint: 'Leave them out, or give each choice an agent of its own in config.toml.',
      })
    }
    const chosen = (agents ?? [undefined]).flatMap((agent) => Array.from({ length: attempts }, () => agent))
    const namesOf = (stem: string) => chosen.map((_, index) => `${stem}-${index + 1}`)
    const isTaken = (stem: string) => namesOf(stem).some((each) => store.find(each))
    const name = request.name ?? freshName(nameFromPrompt(request.prompt) ?? 'rival', isTaken)
    const problem = nameProblem(`${name}-${chosen.length}`)
    if (problem) throw new SennitError('invalid-input', `The name is too long to take a number. ${problem}`)

    const [rivalry, ids] = [{ id: newId(), name }, chosen.map(() => newId())]
    const wanted = namesOf(name).map((own, index) => ({
      id: ids[index] ?? '',
      request: { ...request, repo, name: own, agent: chosen[index], rivalry },
      startsLike: ids[0],
    }))
    await creator.launchTogether(await creator.createTogether(wanted, caller), caller)
    return ids
  }
}
