import { z } from 'zod'
import type { Access } from '../../shared/contract/operation'
import { SennitError } from '../../shared/errors'
import type { Caller } from '../platform/handlers'
import { isOrchestrator } from '../sessions/delegation'
import type { Services } from './services'

const targets = z.object({ session: z.string().optional(), sessions: z.array(z.string()).default([]) })

/** The part of an operation's rule that does not depend on its input. */
export function checkRole({ sessions: { store } }: Services, caller: Caller, name: string, access: Access): void {
  if (caller.kind === 'user') return
  if (access === 'people')
    throw new SennitError('forbidden', `Only a person can do this (${name}).`, { hint: 'Ask the user.' })
  if (access === 'unconfined' && store.get(caller.session).mirrorOf) {
    throw new SennitError('forbidden', 'A mirror cannot change a repository.', { hint: 'Ask the session you mirror.' })
  }
}

/** An agent controls itself and its descendants, and the orchestrator everyone. */
export function checkControl({ config, sessions: { store } }: Services, caller: Caller, input: unknown): void {
  if (caller.kind === 'user') return
  if (isOrchestrator(config, store.get(caller.session))) return
  const { session, sessions } = targets.parse(input)
  for (const target of [...sessions, ...(session ? [session] : [])].map(store.get)) {
    if ([target, ...store.ancestorsOf(target)].some(({ id }) => id === caller.session)) continue
    throw new SennitError('forbidden', `You did not start ${target.name}.`, {
      hint: 'An agent controls only itself and its descendants. Ask the user.',
    })
  }
}
