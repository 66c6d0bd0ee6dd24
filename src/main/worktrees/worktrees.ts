import { mkdir } from 'node:fs/promises'
import type { LeftOut } from '../../shared/left-out'
import { onBaseOf, type Worktree } from '../../shared/project'
import type { GitOptions } from '../platform/git'
import { createLifetime } from '../platform/lifetime'
import { expandHome } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { runToEnd } from '../platform/run-to-end'
import { createBases } from './bases/bases'
import { commitOf } from './branches'
import { carry, forkStartOf } from './carry'
import { copyTree } from './copy-tree'
import { worktreeDiscovery } from './discovery'
import { createGitHooks } from './hooks'
import { keptEnvrc } from './kept-envrc'
import { repositoryAt, usersCheckoutOf } from './layout'
import { worktreeMaker, type Draft } from './maker'
import type { WorktreeRequest } from './plan'
import { hookFailureIn } from './post-checkout'
import { missingRepository, type Projects } from './projects'
import { checkOutAgain } from './repair'
import { repoConfig } from './repo-config'
import { scriptProgram } from './setup/script'
import { worktreeTable } from './table'

const HOOK_TIMEOUT_MS = 10 * 60_000

interface NewWorktrees extends Pick<
  WorktreeRequest,
  'name' | 'branch' | 'byAgent' | 'upstreamOnly' | 'forkOwner' | 'starts' | 'id'
> {
  /** For the first repository: its base, and the commit to start on if that is not the base's. */
  base?: string
  commit?: string
  /** The worktree of the agent that asks. */
  parent?: Worktree
}

export type Worktrees = Awaited<ReturnType<typeof createWorktrees>>

/** Fills each of a draft's folders from the source in the same position. */
async function filled<Source>(
  draft: Draft,
  sources: Source[],
  fill: (source: Source, path: string) => Promise<LeftOut[]>,
): Promise<Draft & { leftOut: LeftOut[] }> {
  try {
    const leftOut: LeftOut[] = []
    for (const [index, source] of sources.entries()) {
      const path = draft.paths[index]
      if (path) leftOut.push(...(await fill(source, path)))
    }
    return { ...draft, leftOut }
  } catch (error) {
    await draft.undo()
    throw error
  }
}

/** Resolves once whatever a crash left half-made has been taken back. */
export async function createWorktrees(
  platform: Pick<Platform, 'db' | 'events' | 'git' | 'config' | 'environment' | 'paths'>,
  projects: Projects,
) {
  const { git, config, environment, paths } = platform
  const lifetime = createLifetime()
  const hooks = createGitHooks(platform)
  const table = worktreeTable(platform)
  const bases = createBases(platform, projects, table, lifetime)
  const maker = worktreeMaker(platform, { projects, table, hooks, bases }, lifetime)
  const discovery = worktreeDiscovery(platform, projects, table, lifetime)
  await maker.takeBackUnfinished()

  /** The main checkout of a worktree's repository. Null for a scratch folder. */
  const repoOf = ({ projectId }: Worktree) => projects.get(projectId ?? '')?.path ?? null

  /** A repair has no set-up in which the hook could run. */
  async function runDueHook(repo: string, { id, path }: Worktree): Promise<void> {
    const text = await hooks.postCheckout({ repo, path })
    if (!text) return
    const program = await scriptProgram(environment, [{ text, cwd: path, variables: {}, skipsEnvrc: true }])
    const { tail } = await runToEnd(program, { timeoutMs: HOOK_TIMEOUT_MS, mark: `repairing-${id}` })
    table.update(id, { hookFailure: hookFailureIn(path, tail) })
  }

  const prefixIn = (repo: string | undefined) => repoConfig(config, repo ?? '/')?.branch_prefix

  /** A child is stacked on its parent's branch. If the parent has no commits of its own, they share its base. */
  async function baseOfChild(parent: Worktree, repo: string): Promise<string | undefined> {
    const worktree = table.groupOf(parent.id).find((each) => repoOf(each) === repo && !each.missing)
    const head = worktree && (await commitOf(git, worktree.path, 'HEAD'))
    if (!worktree || !head) return undefined
    const { base, own } = await bases.standingOf(worktree, head)
    if (own.length === 0) return base.isGone ? undefined : base.name
    return (worktree.machine ? worktree.branch : await git(worktree.path, ['branch', '--show-current'])) || head
  }

  async function requestFor(repo: string, { base, parent, commit, ...request }: NewWorktrees) {
    if (!repositoryAt(repo)) throw missingRepository(repo)
    const includes = (repoConfig(config, repo)?.includes ?? []).map((path) => projects.locate(expandHome(path)))
    const repos = [...new Set([repo, ...(await Promise.all(includes))])]
    const baseIn = async (each: string) => (each === repo && base) || (parent && baseOfChild(parent, each))
    const [named, starts] = [await Promise.all(repos.map(baseIn)), commit ? [{ commit }] : request.starts]
    const upstreamOnly = request.upstreamOnly ?? parent?.upstreamOnly
    return { ...request, repos, bases: named, starts, upstreamOnly, prefix: prefixIn(repo) }
  }

  return lifetime.of({
    bases,
    ...table,
    ...discovery,
    repoOf,
    hooks,
    usersCheckoutOf: (repo: string) => usersCheckoutOf(paths, repo),
    /**
     * For a commit or a push in a worktree, so that it runs the hooks that it would in the user's own checkout. Nothing of
     * someone's fork runs until a person has agreed to that.
     */
    hookOptions: async (worktree: Worktree): Promise<GitOptions> =>
      worktree.forkOwner ? {} : hooks.options({ repo: repoOf(worktree) ?? worktree.path, path: worktree.path }),
    envrc: keptEnvrc(platform, table, lifetime),

    makeScratch: maker.makeScratch,

    /** A worktree of a repository, and one beside it of each repository that it includes. */
    make: async (repo: string, wanted: NewWorktrees): Promise<Draft> => maker.make(await requestFor(repo, wanted)),
    plan: async (repo: string, wanted: NewWorktrees) => maker.plan(await requestFor(repo, wanted)),

    /** New worktrees with the commits, staged changes, edits and untracked files of a worktree and its includes. */
    async fork(source: Worktree, name: string) {
      if (source.kind === 'scratch') return filled(maker.makeScratch(name), [source.path], copyTree)
      const group = await Promise.all(
        table.groupOf(source.id).map(async (worktree) => ({ worktree, ...(await forkStartOf(git, worktree.path)) })),
      )
      const starts = group.map(({ worktree, head }) => {
        return { commit: head, onBase: { ...onBaseOf(worktree), startedOn: head, baseNote: undefined } }
      })
      const repos = group.flatMap(({ worktree }) => repoOf(worktree) ?? [])
      // Whoever asks for the fork, its files are an agent's work.
      const draft = await maker.make({
        repos,
        name,
        starts,
        byAgent: true,
        forkOwner: source.forkOwner,
        prefix: prefixIn(repos[0]),
      })
      return filled(draft, group, ({ worktree, ...start }, path) => carry(git, { source: worktree.path, path }, start))
    },

    async repair({ id }: Worktree): Promise<Worktree> {
      for (const worktree of table.groupOf(id)) {
        const project = projects.get(worktree.projectId ?? '')
        if (project) {
          const again = () => checkOutAgain({ git, hooks }, project.path, worktree)
          await table.inRepositories([project.path], again)
          await runDueHook(project.path, worktree)
          await discovery.refresh(project)
        } else await mkdir(worktree.path, { recursive: true })
      }
      return table.get(id)
    },
  })
}
