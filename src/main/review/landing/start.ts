import { SennitError } from '../../../shared/errors'
import { namesInWords } from '../../../shared/left-out'
import { staleBaseWarning } from '../../../shared/project'
import type { Git } from '../../platform/git'
import type { Base } from '../../worktrees/bases/base'
import type { Bases } from '../../worktrees/bases/bases'
import { trialMerge } from '../../worktrees/merging'
import { refusalOf } from '../../worktrees/setup/commands'
import type { Projects } from '../../worktrees/projects'
import type { Setup } from '../../worktrees/setup/setup'
import { hostOf, refuseStrangersCode, type HostDependencies } from './hosts'
import type { BaseMove } from './move-base'

export type StartDependencies = HostDependencies & { git: Git; bases: Bases; setup: Setup; projects: Projects }

/** A local branch of a repository. */
export interface Target {
  repo: string
  base: string
  /** As in `origin/fix`, when the session's base is a remote's branch and not the local one. */
  remoteName?: string
}

/** What sessions are merged onto: `to` is the base with its upstream taken in. */
export interface Start extends BaseMove {
  /** As in `origin/main`, if it has commits that the local branch lacks. */
  takenIn: string | null
  /** The commits of the base and its upstream from which `to` was made. */
  tips: string[]
  check: string | null
}

/** What sessions are merged onto, in words. */
export const startInWords = ({ base, takenIn }: Start) => (takenIn ? `${base} and ${takenIn}` : base)

/** The local branch that a landing on this base moves, which may be still to be made. A commit has none. */
export const branchToMove = ({ name, local, upstream }: Base) => (local ? name : upstream?.branch)

/** Asks the remotes now. Resolves to sentences on those that could not be reached, which stop no landing. */
export async function fetchRepos(bases: Bases, places: { repo: string }[]): Promise<string[]> {
  const repos = [...new Set(places.map(({ repo }) => repo))]
  const fetched = await Promise.all(repos.map((repo) => bases.fetch(repo, { maxAgeMs: 0 })))
  return fetched.flatMap((each) => staleBaseWarning(each) ?? [])
}

/** The commit that holds both the local branch and its upstream. Anything in the way of that is the user's to settle. */
async function withUpstream({ git, bases }: StartDependencies, repo: string, given: Base) {
  // A landing moves the local branch, so its commits count even for work that was meant for a pull request.
  const base = { ...given, upstreamOnly: false }
  const { name, local } = base
  const { state, upstream } = await bases.latestOf(repo, base)
  if (state === 'rewritten') {
    throw new SennitError('conflict', `Your ${name} has commits that a force-push removed from ${upstream?.name}.`, {
      hint: `Drop them with \`git pull --rebase\` on ${name}, or push them if they are to stay, and land again.`,
    })
  }
  if (state === 'conflicting' && local && upstream) {
    const { conflicts } = await trialMerge(git, repo, local, upstream.tip)
    const message = `Your own ${name} conflicts with ${upstream.name} in ${namesInWords(conflicts ?? [])}.`
    throw new SennitError('conflict', `${message} No agent can put that right.`, {
      hint: `Run \`git pull\` on ${name} in ${repo}, resolve the conflict, and land again.`,
    })
  }
  const { commit, note = '' } = await bases.tipOf(repo, base)
  if (state === 'diverged' && commit === upstream?.tip) throw new SennitError('git-failed', note)
  return { commit, upstream }
}

/**
 * The check comes from the base with its upstream taken in, so that neither the work being checked nor what is checked
 * out can choose it, and the team's latest one counts. `source` is a name under which to approve that file.
 */
export async function checkOf(dependencies: StartDependencies, repo: string, base: Base) {
  const { git, setup } = dependencies
  const { commit, upstream } = await withUpstream(dependencies, repo, base)
  const fileAt = async (tip: string) => git(repo, ['ls-tree', tip, '--', 'sennit.toml'])
  const file = await fileAt(commit)
  const hasIt = async (tip?: string | null) => tip && (await fileAt(tip)) === file
  const source = (await hasIt(base.local))
    ? base.name
    : upstream && (await hasIt(upstream.tip))
      ? upstream.name
      : commit
  const { commands, obstacle } = await setup.commands.readForLanding(repo, { name: source, commit })
  return { commit, upstream, source, check: commands.check, obstacle }
}

/** A base that is only on a remote gets its local branch here, as it would from `git switch`. */
export async function startOf(
  dependencies: StartDependencies,
  { repo, base: name, remoteName }: Target,
): Promise<Start> {
  const { git, bases } = dependencies
  let base = await bases.named(repo, name)
  if (!base.local && remoteName) {
    const make = (tracking: string) => ['branch', tracking, '--', name, `refs/remotes/${remoteName}`]
    // A single-branch clone cannot track another branch.
    if ((await git.run(repo, make('--track'))).code !== 0) await git(repo, make('--no-track'))
    base = await bases.named(repo, name)
  }
  if (!base.local)
    throw new SennitError('not-found', `The branch ${name} is gone from ${repo}.`, { hint: 'Land again.' })
  if (remoteName && ![base.upstream?.name, base.original?.name].includes(remoteName))
    throw new SennitError('conflict', `Its base is ${remoteName}, which your ${name} does not follow.`, {
      hint: 'Open a pull request instead.',
    })
  const host = hostOf(dependencies, { repo, base: name })
  if (host?.worktree.machine) {
    throw new SennitError(
      'conflict',
      `Its base, ${name}, is checked out on another machine, ${host.worktree.machine}.`,
      {
        hint: `Land ${host.session?.name ?? name} first, or move both to one machine.`,
      },
    )
  }
  if (!host && dependencies.projects.at(repo)?.isCopy)
    throw new SennitError('conflict', `${repo} is only a copy of a project, which its hub no longer lends to it.`, {
      hint: 'Add this machine to that hub again, under the name that it had.',
    })
  if (host) refuseStrangersCode(host.worktree)
  const { commit, upstream, source, check, obstacle } = await checkOf(dependencies, repo, base)
  if (obstacle) throw refusalOf(obstacle, { repo, branch: source })
  const takenIn = commit === base.local ? null : (upstream?.name ?? null)
  return {
    repo,
    base: name,
    from: base.local,
    to: commit,
    isHosted: host !== undefined,
    takenIn,
    tips: base.tips,
    check,
  }
}
