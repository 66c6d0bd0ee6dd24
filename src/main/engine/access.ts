import { z } from 'zod'
import type { Access } from '../../shared/contract/operation'
import { SennitError } from '../../shared/errors'
import type { Caller } from '../platform/handlers'
import type { SessionStore } from '../sessions/store'

const targets = z.object({ session: z.string().optional(), sessions: z.array(z.string()).default([]) })

/** Holds a caller to the rule that an operation declares. */
export function checkAccess(
  store: SessionStore,
  caller: Caller,
  call: { name: string; access: Access; input: unknown },
): void {
  if (caller.kind === 'user' || call.access === 'anyone') return
  if (call.access === 'people') {
    throw new SennitError('forbidden', `Only a person can do this (${call.name}).`, { hint: 'Ask the user.' })
  }
  if (call.access === 'unconfined') {
    if (!store.get(caller.session).mirrorOf) return
    throw new SennitError('forbidden', 'A mirror cannot change a repository.', { hint: 'Ask the session you mirror.' })
  }
  const { session, sessions } = targets.parse(call.input)
  for (const target of [...sessions, ...(session ? [session] : [])].map(store.get)) {
    if ([target, ...store.ancestorsOf(target)].some(({ id }) => id === caller.session)) continue
    throw new SennitError('forbidden', `You did not start ${target.name}.`, {
      hint: 'An agent controls only itself and its descendants. Ask the user.',
    })
  }
}
