import type { Session } from '../../shared/session'
import type { Platform } from '../platform/platform'
import type { Updates } from '../review/update/updates'
import type { Projects } from '../worktrees/projects'
import type { Worktrees } from '../worktrees/worktrees'
import type { Lending } from './lending'

type Needs = Pick<Platform, 'peers'> & { projects: Projects; worktrees: Worktrees; lending: Lending; updates: Updates }

/** Updates for the sessions of all machines. A branch is moved where its files are, once the commits have been sent there. */
export function updatesEverywhere({
  peers,
  projects,
  worktrees,
  lending,
  updates,
}: Needs): Pick<Updates, 'update' | 'takeIn' | 'moveTo'> {
  async function withCommits(machine: string, { projectId }: Session, commits: string[]) {
    const project = projects.get(projectId ?? '')
    if (project) await lending.lend(machine, project, { commits })
    return peers.get(machine)
  }

  return {
    async update(session, request) {
      const { id, machine, repo } = session
      if (!machine) return updates.update(session, request)
      if (repo) await worktrees.bases.fetch(repo, { maxAgeMs: 0 })
      return (await withCommits(machine, session, [])).call('session.update', { session: id, rebase: request?.rebase })
    },
    async takeIn(session, incoming) {
      if (!session.machine) return updates.takeIn(session, incoming)
      const peer = await withCommits(session.machine, session, [incoming.commit])
      return peer.call('guest.takeIn', { session: session.id, ...incoming })
    },
    async moveTo(session, head, move) {
      if (!session.machine) return updates.moveTo(session, head, move)
      const peer = await withCommits(session.machine, session, [move.to])
      return peer.call('guest.moveTo', { session: session.id, head, move })
    },
  }
}
