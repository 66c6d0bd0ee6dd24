import { explain } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import { endOf } from '../../../shared/shorten'
import type { Environment } from '../../platform/environment'
import { runToEnd } from '../../platform/run-to-end'
import type { Projects } from '../projects'
import type { Worktrees } from '../worktrees'
import type { Commands } from './commands'
import type { Jobs } from './jobs'
import { scriptProgram, type Script } from './script'
import { worktreeVariables } from './variables'

/** A delete waits for it. */
const TIMEOUT_MS = 120_000
const MOST_OUTPUT = 600

/** Resolves to how a teardown script failed, if it did. */
export async function runTeardown(environment: Environment, script: Script, mark: string): Promise<string | undefined> {
  const program = await scriptProgram(environment, [{ ...script, variables: { ...script.variables, TERM: 'dumb' } }])
  const { succeeded, how, tail } = await runToEnd(program, { mark, timeoutMs: TIMEOUT_MS })
  return succeeded ? undefined : `Its teardown ${how}.\n${endOf(tail, MOST_OUTPUT)}`.trim()
}

interface Needs {
  environment: Environment
  projects: Projects
  worktrees: Worktrees
  commands: Commands
  jobs: Jobs
  portOf(this: void, worktreeId: string): Promise<number>
}

/** Returns the function that tears a worktree and those it includes down. It notes a failure on the worktree. */
export function tearingDown({ environment, projects, worktrees, commands, jobs, portOf }: Needs) {
  async function tearDown(leader: string, { id, path }: Worktree, repo: string, byAgent: boolean) {
    const { commands: own, obstacle } = commands.read({ repo, path }, ['teardown'])
    if (obstacle) return `Its teardown was not run: ${obstacle.problem ?? `${obstacle.path} is not approved.`}`
    if (!own.teardown) return undefined
    // It would run files that the agent may have edited, ignored ones included, outside the agent's own limits.
    if (byAgent)
      return 'Its teardown was not run, because an agent deleted it. Restore and delete it yourself to run that.'
    const included = worktrees.groupOf(leader).slice(1)
    const includes = included.map((each) => ({ name: projects.get(each.projectId ?? '')?.name ?? '', path: each.path }))
    const variables = worktreeVariables({ worktreePath: path, repo, includes }, await portOf(id))
    // A session that is resumed from here on is set up again, whether or not the delete ends.
    if (own.prepare ?? own.setup)
      jobs.block(leader, 'failed', 'Its teardown has undone its set-up', '', { byAgent: false })
    return runTeardown(environment, { text: own.teardown, cwd: path, variables }, `tearing-down-${id}`)
  }

  return async (leader: string, { byAgent }: { byAgent: boolean }): Promise<void> => {
    const { forkOwner, setup } = worktrees.get(leader)
    const hasBeenSetUp = !forkOwner && setup !== 'approval' && setup !== 'pending'
    const failures = []
    for (const worktree of worktrees.groupOf(leader).filter(({ missing }) => hasBeenSetUp && !missing)) {
      const repo = worktrees.repoOf(worktree)
      const failed = (error: unknown) => `Its teardown could not be run: ${explain(error)}`
      if (repo) failures.push(await tearDown(leader, worktree, repo, byAgent).catch(failed))
    }
    worktrees.update(leader, { teardownFailure: failures.filter(Boolean).join('\n') || undefined })
  }
}
