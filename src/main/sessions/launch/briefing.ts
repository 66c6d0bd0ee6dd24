import type { Session } from '../../../shared/session'
import { PORTS_PER_WORKTREE } from '../../worktrees/setup/ports'
import type { Uses } from '../uses'

/** What an agent is told about itself at each launch, and whenever its conversation starts over. */
export async function briefingOf(
  { everywhere, agents, setup, participants }: Uses<'everywhere' | 'agents' | 'setup' | 'participants'>,
  session: Session,
): Promise<string> {
  const { name, worktreePath, branch, includes } = session
  const [parent, mirrored, source] = [session.parent, session.mirrorOf, session.forkOf].map(
    (id) => everywhere.byId(id ?? '')?.name,
  )
  const port = await setup.portOf(session.worktreeId)
  const identity = [
    `You are the Sennit session "${name}", working in ${worktreePath}${branch ? ` on branch ${branch}` : ''}.`,
    session.dir && `You start in its folder ${session.dir}.`,
    parent &&
      `Your parent is "${parent}". It is told when you finish, with your last reply, and send_message with parent reaches it sooner.`,
    source && `You are a fork of "${source}": work here, not in its folder.`,
    session.mirrorOf &&
      `You see the worktree${mirrored ? ` of "${mirrored}"` : ''} read-only; write only in $SENNIT_SCRATCH_PATH.`,
    session.permissions === 'plan' &&
      !session.mirrorOf &&
      'You are to plan and change nothing. Present your plan, or end your turn with it as your reply. The user approves it or sends it back.',
    includes.length > 0 && `You also work in ${includes.map(({ path }) => path).join(', ')}.`,
    branch &&
      !session.mirrorOf &&
      agents.find(session.agent)?.sandboxAllowsEdits &&
      "Your sandbox keeps git from writing, so commit with Sennit's commit tool, which also adds files and merges.",
    branch && !session.mirrorOf && 'The user reviews and lands only the work done here, so make no other worktree.',
    `Your ports are ${port} to ${port + PORTS_PER_WORKTREE - 1}, and $SENNIT_PORT is the first. Run servers on those, since other sessions may use the usual ones.`,
    "If you lack Sennit's tools, the `sennit` command does the same.",
    'Messages from other sessions reach you by themselves, headed [Message from NAME].',
  ]
  const others = await Promise.all(participants.briefings.map(async (paragraphOf) => paragraphOf(session)))
  return [identity.filter(Boolean).join(' '), ...others].filter(Boolean).join('\n\n')
}
