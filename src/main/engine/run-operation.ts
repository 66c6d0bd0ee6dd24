import { contract, isOperation, type OperationName } from '../../shared/contract'
import { explain, SennitError } from '../../shared/errors'
import { codeHandlers } from '../code/handlers'
import { demoHandlers } from '../demo/handlers'
import { dispatchHandlers } from '../dispatch/dispatcher'
import { documentsHandlers } from '../documents/handlers'
import { kbHandlers } from '../kb/handlers'
import type { Routed } from '../machines/routing/forwarding'
import { messagesHandlers } from '../messages/handlers'
import type { CallContext, Handlers, Subject } from '../platform/handlers'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import { changesHandlers } from '../review/changes/handlers'
import { landingHandlers } from '../review/landing/handlers'
import { pullRequestsHandlers } from '../review/pull-requests/handlers'
import { queueHandlers } from '../review/queue'
import { rivalsHandlers } from '../review/rivals'
import { updateHandlers } from '../review/update/updates'
import { usageHandlers } from '../review/usage/usage'
import { descriptionHandlers } from '../review/wording/descriptions'
import { scenariosHandlers } from '../scenarios/handlers'
import { systemHandlers } from '../system/handlers'
import { triggersHandlers } from '../triggers/handlers'
import { worktreeHandlers } from '../worktrees/handlers'
import { setupHandlers } from '../worktrees/setup/handlers'
import { createAccess } from './access'
import { engineHandlers } from './engine-handlers'
import type { Reserve } from './reserve'
import type { Services } from './services'
import { asStorageFault } from './storage-faults'
import type { Tokens } from './tokens'
import { validate } from './validate-input'

/** Runs an operation for any transport. It rejects only with a `SennitError`. */
export type RunOperation = (name: string, input: unknown, context: CallContext<unknown>) => Promise<unknown>

/** What a person does about a full disk. */
const MAKING_ROOM = new Set<OperationName>(['session.stop', 'session.delete', 'trash.empty'])

export function createOperationRunner(
  services: Services,
  engine: { tokens: Tokens; reserve: Reserve; lifetime: Lifetime; exit: () => void },
): RunOperation {
  const { sessions, machines } = services
  const home = { ...services, sessions: services.homeSessions }
  const handlers: Record<OperationName, (input: never, context: never) => unknown> = {
    ...engineHandlers(services, engine),
    ...worktreeHandlers({ ...services, noteMaker: services.sessions.writeRights.noteMaker }),
    ...services.sessions.handlers(services),
    ...setupHandlers(services),
    ...systemHandlers(services),
    ...documentsHandlers(services.documents),
    ...messagesHandlers(services),
    ...codeHandlers(services),
    ...kbHandlers(home),
    ...dispatchHandlers(services),
    ...scenariosHandlers(services),
    ...triggersHandlers(services),
    ...changesHandlers(services),
    ...pullRequestsHandlers(services),
    ...descriptionHandlers(services),
    ...services.gitHubStarts.handlers,
    ...updateHandlers(services),
    ...usageHandlers(services),
    ...services.conversations.handlers,
    ...services.pauses.handlers,
    ...landingHandlers(home),
    ...services.checks.handlers,
    ...queueHandlers({ ...services, sessions: { ...sessions, ...sessions.everywhere } }),
    ...rivalsHandlers(services),
    ...demoHandlers(services),
    ...machines.handlers,
  } satisfies Handlers

  const access = createAccess(services)

  async function run(name: OperationName, value: unknown, context: CallContext<unknown>): Promise<unknown> {
    const { caller } = context
    access.checkNeed(caller, name)
    const input = validate(contract[name], value)
    access.checkReach(caller, name, input)
    const subject: Subject = await Reflect.apply(sessions.subjects[contract[name].subject], undefined, [input, caller])
    access.checkSubject(caller, name, input, subject)
    if (MAKING_ROOM.has(name)) engine.reserve.spendIfFull()
    const callerName = sessions.everywhere.byId(caller.session ?? '')?.name ?? 'user'
    const here: Routed['here'] = ({ input: changes, ...others } = {}) => {
      const call = [
        { ...input, ...changes },
        { ...context, subject, callerName, ...others },
      ]
      return services.triggers.causes.duringCall(name, subject, caller, () =>
        Reflect.apply(handlers[name], undefined, call),
      )
    }
    return machines.route({ name, input, subject, context, here })
  }

  return async (name, value, context) => {
    try {
      if (!isOperation(name)) {
        throw new SennitError('version-mismatch', `The running engine does not know "${name}".`, {
          hint: 'Run `sennit engine restart`; agents keep running.',
        })
      }
      return await run(name, value, context)
    } catch (error) {
      const fault = asStorageFault(error, services.paths, services.db)
      if (fault) throw fault
      if (error instanceof SennitError) throw error
      if (context.signal.aborted) throw new SennitError('cancelled', 'Cancelled.')
      logFailure(name)(error)
      throw new SennitError('internal', explain(error), { hint: `See ${services.paths.engineLog}.` })
    }
  }
}
