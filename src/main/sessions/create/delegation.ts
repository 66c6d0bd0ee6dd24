import { SennitError } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import { ORCHESTRATOR, PERMISSIONS, type Permissions, type Session } from '../../../shared/session'
import type { Agents } from '../../agents/catalog'
import type { Config } from '../../platform/config'
import { remembered } from '../../platform/remembered'
import type { Uses } from '../uses'

type Grant = Pick<Session, 'agent' | 'permissions'>

/** Ranks permissions. An agent left on its own setting counts as `ask`, since it may have no more than that. */
export const widthOf = (permissions: Permissions | null) => PERMISSIONS.indexOf(permissions ?? 'ask')

/** Starting a child must not be a way round the parent's own permission prompts. */
export function checkDelegation(agents: Agents, parent: Grant, child: Grant): void {
  if (agents.find(child.agent)?.isShell) {
    throw new SennitError('forbidden', 'An agent cannot start a shell session.', {
      hint: 'Run the command with your own tools, or start another kind of agent.',
    })
  }
  if (widthOf(child.permissions) > widthOf(parent.permissions)) {
    throw new SennitError('forbidden', `"${child.permissions}" is wider than your own permissions.`, {
      hint: 'Leave permissions out, and the child gets yours.',
    })
  }
  if (child.agent !== parent.agent && parent.permissions !== 'bypass' && !agents.isDelegable(child.agent)) {
    throw new SennitError('forbidden', `An agent cannot start "${child.agent}", which may act without asking.`, {
      hint: `The user can allow it with \`delegable = true\` under [agents.${child.agent}] in config.toml.`,
    })
  }
}

export function isOrchestrator(config: Config, { name, mirrorOf, machine }: Session): boolean {
  return name.toLowerCase() === ORCHESTRATOR && !mirrorOf && !machine && config.current().orchestrator.enabled
}

/** Checks a name that an agent chose. The orchestrator's name carries the right to control every session. */
export function refuseOrchestratorName(name: string): void {
  if (name.toLowerCase() !== ORCHESTRATOR) return
  throw new SennitError('forbidden', `Only a person can name a session "${ORCHESTRATOR}".`, {
    hint: 'Pick another name.',
  })
}

/** Where an agent may put a child to work. Starting one must not be a way round being refused a write link. */
export function createWriteRights({ db, store, worktrees }: Uses<'db' | 'store' | 'worktrees'>) {
  /** The id of the session that made each worktree, for those that were made without a session in them. */
  const makers = remembered<Record<string, string>>(db, 'worktree-makers')

  /** Whether the agent or its descendants made the worktree, and nobody else has come to work in it. */
  function belongsToFamily(agent: Session, worktree: Worktree): boolean {
    if (worktree.kind === 'main' || worktree.kind === 'external') return false
    const family = new Set([agent, ...store.descendantsOf(agent.id)].map(({ id }) => id))
    const writers = [worktree.id, groupIdOf(worktree)]
      .flatMap((id) => store.inWorktree(id))
      .filter(({ mirrorOf }) => !mirrorOf)
    if (writers.length > 0) return writers.every(({ id }) => family.has(id))
    return family.has(makers.get()?.[groupIdOf(worktree)] ?? '')
  }

  const mayWrite = (agent: Session, worktree: Worktree) =>
    [worktree.id, groupIdOf(worktree)].includes(agent.worktreeId) ||
    agent.links.some(({ worktreeId, write }) => write && worktreeId === worktree.id) ||
    belongsToFamily(agent, worktree)

  return {
    noteMaker(this: void, worktreeId: string, sessionId: string): void {
      const current = Object.entries(makers.get() ?? {}).filter(([id]) => worktrees.byId(id))
      makers.set({ ...Object.fromEntries(current), [worktreeId]: sessionId })
    },

    /** A session also works in the worktrees that its own includes, so the agent needs the right to each. */
    checkMayStartChildIn(agent: Session, { id }: Worktree): void {
      const foreign = worktrees.groupOf(id).find((worktree) => !mayWrite(agent, worktree))
      if (!foreign) return
      throw new SennitError('forbidden', `You may not write in ${foreign.path}, so nor may a child of yours.`, {
        hint: 'Give the child a new worktree, make it a mirror, or ask the user for a write link.',
      })
    },
  }
}
