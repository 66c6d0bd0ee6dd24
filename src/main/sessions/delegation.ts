import { SennitError } from '../../shared/errors'
import { PERMISSIONS, type Permissions } from '../../shared/session'
import type { Agent } from '../agents/agent'

/** An agent left on its own setting may have as little as `ask`, so that is all it can be known to have. */
export const widthOf = (permissions: Permissions | null) => PERMISSIONS.indexOf(permissions ?? 'ask')

/** Starting a child must not be a way round the parent's own permission prompts. */
export function checkDelegation(
  parent: Permissions | null,
  child: { agent: Agent; permissions: Permissions | null },
): void {
  if (child.agent.actsAsUser) {
    throw new SennitError('forbidden', 'An agent cannot start a shell session.', {
      hint: 'Run the command with your own tools, or start another kind of agent.',
    })
  }
  if (widthOf(child.permissions) > widthOf(parent)) {
    throw new SennitError('forbidden', `"${child.permissions}" is wider than your own permissions.`, {
      hint: 'Leave permissions out, and the child gets yours.',
    })
  }
}
