import { SennitError } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import { logFailure } from '../../platform/log'
import type { Sessions } from '../../sessions/sessions'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Changes } from '../changes/changes'
import { agentsWritingIn, isInTurn } from '../changes/turns'

/** The worktree of an agent that has a base checked out, as the lower session of a stack does. Landing changes its files. */
export interface Host {
  worktree: Worktree
  session: Session | undefined
}

export type HostDependencies = { worktrees: Worktrees; sessions: Pick<Sessions, 'all' | 'inWorktree'> }

/** The user's own checkout is no host, whoever works there. */
export function hostOf(
  { worktrees, sessions }: HostDependencies,
  { repo, base }: { repo: string; base: string },
): Host | undefined {
  const worktree = worktrees
    .all()
    .find((each) => each.branch === base && !each.missing && worktrees.repoOf(each) === repo)
  if (!worktree || worktree.kind === 'main' || worktree.path === worktrees.usersCheckoutOf(repo)) return undefined
  const session = sessions.inWorktree(groupIdOf(worktree)).find(({ mirrorOf }) => !mirrorOf)
  return session || worktree.kind === 'managed' ? { worktree, session } : undefined
}

/** A check would run the code of a pull request from a fork. */
export function refuseStrangersCode({ name, forkOwner }: Worktree): void {
  if (!forkOwner) return
  throw new SennitError('forbidden', `${name} has code from ${forkOwner}'s fork, which you have not approved.`, {
    hint: 'Read its changes, approve its set-up, and try again.',
  })
}

export function refuseBusyHost(dependencies: HostDependencies, { worktree }: Host): void {
  const busy = agentsWritingIn(dependencies, groupIdOf(worktree)).find(isInTurn)
  if (!busy) return
  throw new SennitError(
    'conflict',
    `${busy.name} is in the middle of a turn on ${worktree.branch}, whose files would change.`,
    {
      hint: 'Land again when it is done.',
    },
  )
}

/**
 * Moves bases between the turns of their hosts' agents, and tells those agents. A checkpoint on each side keeps what came
 * in from showing as the next turn's edits.
 */
export async function betweenTurns(
  dependencies: HostDependencies & { changes: Pick<Changes, 'checkpoints'>; messages: Pick<Messages, 'notify'> },
  hosts: Host[],
  move: () => Promise<void>,
): Promise<void> {
  const [host] = hosts
  if (!host) return move()
  const { checkpoints } = dependencies.changes
  const { worktree, session } = host
  const id = groupIdOf(worktree)
  const others = hosts.filter((each) => groupIdOf(each.worktree) !== id)
  const keep = async (title: string) =>
    session && checkpoints.keep(session, 'update', title, await checkpoints.capture(id))
  await checkpoints.inOrder(id, async () => {
    await keep('Before a landing on its branch')
    refuseBusyHost(dependencies, host)
    await betweenTurns(dependencies, others, move)
    await keep('After a landing on its branch').catch(logFailure('Taking a checkpoint after a landing'))
  })
  const notice = `Other work has landed on ${worktree.branch}, in ${worktree.path}. Read files again before you edit them.`
  for (const agent of agentsWritingIn(dependencies, id)) dependencies.messages.notify(agent.id, notice, { quiet: true })
}
