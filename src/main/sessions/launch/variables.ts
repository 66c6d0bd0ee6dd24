import { join } from 'node:path'
import type { Session } from '../../../shared/session'
import type { Variables } from '../../platform/inherited-environment'
import type { Paths } from '../../platform/paths'
import type { Setup } from '../../worktrees/setup/setup'
import { worktreeVariables } from '../../worktrees/setup/variables'
import { startFolderOf } from '../record'

/** What every terminal of a session is told about it. */
export async function sessionVariables(setup: Setup, session: Session): Promise<Variables> {
  return {
    ...worktreeVariables(session, await setup.portOf(session.worktreeId)),
    PWD: startFolderOf(session),
    SENNIT_SESSION_ID: session.id,
    SENNIT_SESSION_NAME: session.name,
  }
}

/** Where a member of a scenario finds its manifest. A mirror can see this folder too. */
export const manifestPath = (paths: Paths, sessionId: string) => join(paths.sessions, sessionId, 'scenario.json')

/** Agents would send even their calls to the engine, token and all, to a proxy. They differ in the spelling they read. */
export function withDirectLoopback(env: Variables): Variables {
  const direct = env.no_proxy || env.NO_PROXY
  const hasProxy = Object.entries(env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name))
  if (!hasProxy || direct === '*') return env
  const add = (list?: string) => [...new Set([...(list ? list.split(',') : []), '127.0.0.1'])].join(',')
  return { ...env, no_proxy: add(direct), NO_PROXY: add(env.NO_PROXY || direct) }
}
