import { existsSync, realpathSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import type { ValidInput } from '../../shared/contract'
import { SennitError } from '../../shared/errors'
import { placeOfRepo } from '../../shared/machine'
import type { Project, Worktree } from '../../shared/project'
import type { Session } from '../../shared/session'
import type { Caller, Place, Subjects } from '../platform/handlers'
import { isInside } from '../platform/inside'
import { didYouMean } from '../platform/nearest'
import { expandHome } from '../platform/paths'
import { newWorktree } from '../worktrees/table'
import { isOrchestrator } from './create/delegation'
import type { Uses } from './uses'

const PLACES = { worktree: '--worktree', inPlace: '--in-place', noRepo: '--no-repo', mirror: '--mirror' } as const

function refuseContradictions(given: Record<string, unknown>): void {
  const places = Object.entries(PLACES).flatMap(([key, option]) => (given[key] ? [option] : []))
  const ofNewWorktree = ['base', 'branch'].flatMap((key) => (given[key] ? [`--${key}`] : []))
  const [first, second] = [...places, ...ofNewWorktree]
  if (places.length > 0 && second) {
    throw new SennitError('invalid-input', `${first} and ${second} cannot go together.`, { hint: 'Leave one out.' })
  }
}

/** A machine is told of its hub's sessions, and not of their worktrees. This much is enough to send a call there. */
function worktreeOfForeign({ worktreeId: id, worktreePath: path, projectId, name, machine }: Session): Worktree {
  return newWorktree({ id, path, projectId, name, kind: 'managed', machine: machine ?? undefined })
}

type Needs = Uses<'config' | 'everywhere' | 'elsewhere' | 'projects' | 'worktrees'>

export type SubjectFinders = ReturnType<typeof subjectFinders>

/** Looks up each kind of subject from an operation's input. What the input leaves out follows from who is calling. */
export function subjectFinders({ config, everywhere, elsewhere, projects, worktrees }: Needs) {
  const own = (caller: Caller) => everywhere.byId(caller.session ?? '')
  const ownRepo = (caller: Caller) => (caller.session ? own(caller)?.repo : caller.cwd)

  /** By its id, its name, `api@box` or `box:/path`. A folder or a project of this machine comes first. */
  function foreignProject(reference: string): Project | undefined {
    const [wanted, place] = [reference.toLowerCase(), placeOfRepo(reference)]
    if (isAbsolute(expandHome(reference))) return undefined
    const found = elsewhere.projects.all().find(({ id, path, name, machine }) => {
      const names = [`${name}@${machine}`, name].map((each) => each.toLowerCase())
      // That machine's home folder is not known here.
      const isAtHome = place?.path.startsWith('~/') && place.machine === machine && path.endsWith(place.path.slice(1))
      return reference === id || reference === path || isAtHome || names.includes(wanted)
    })
    return found && !projects.all().some(({ id, name }) => id === reference || name.toLowerCase() === wanted)
      ? found
      : undefined
  }

  async function repoNamed(reference: string | null | undefined): Promise<string> {
    if (reference) return foreignProject(reference)?.path ?? projects.locate(reference)
    throw new SennitError('invalid-input', 'No repository was named.', {
      hint: 'Name one with --repo, or use --no-repo.',
    })
  }

  /** This repository only settles which branch is meant, so a folder that is not a repository is no error. */
  const repoIfAny = async (reference: string | null | undefined) =>
    reference ? projects.locate(reference).catch(() => null) : null

  async function worktreeAt(given: string): Promise<Worktree | undefined> {
    const path = existsSync(given) ? realpathSync.native(given) : given
    const exact = worktrees.at(path)
    if (exact) return exact
    const project = projects.add(await projects.locate(path))
    await worktrees.refresh(project)
    const around = worktrees.ofProject(project.id).filter((worktree) => isInside(path, worktree.path))
    return around.toSorted((a, b) => b.path.length - a.path.length)[0]
  }

  async function worktreeCalled(name: string, repo?: string | null): Promise<Worktree | undefined> {
    const matching = () =>
      worktrees.all().filter((each) => each.branch === name || (!each.branch && each.name === name))
    // It may have been made a moment ago, or be in a repository that is not a project yet.
    const home = repo ? projects.at(repo) : undefined
    if (repo && !matching().some(({ projectId }) => projectId === home?.id)) await worktrees.refresh(projects.add(repo))
    const all = matching()
    const preferred = [
      all.filter((each) => worktrees.repoOf(each) === repo),
      all.filter((each) => !each.includedIn),
      all,
    ]
    const [first, ...others] = preferred.find((some) => some.length > 0) ?? []
    if (!first || others.length === 0) return first
    throw new SennitError('conflict', `Several worktrees are called "${name}".`, {
      hint: `Give the path of one: ${[first, ...others].map(({ path }) => path).join(', ')}.`,
    })
  }

  /** By id, path, session or branch. A branch that several repositories have is looked for in `repo` first. */
  async function findWorktree(reference: string, repo?: string | null): Promise<Worktree> {
    const [path, session] = [expandHome(reference), everywhere.only(reference)]
    const id = session?.worktreeId ?? reference
    const found =
      elsewhere.worktrees.get(id) ??
      worktrees.byId(id) ??
      (session?.machine && worktreeOfForeign(session)) ??
      (await (isAbsolute(path)
        ? worktreeAt(path)
        : worktreeCalled(reference, repo && !placeOfRepo(repo) ? repo : null)))
    if (found) return found
    const branches = worktrees.all().flatMap(({ branch }) => branch ?? [])
    throw new SennitError('not-found', `No worktree has the path, branch or session "${reference}".`, {
      hint: didYouMean(reference, branches, 'See `sennit worktree list`.'),
    })
  }

  return {
    engine: () => null,

    session({ session }: { session?: string }, caller: Caller) {
      const reference = session ?? caller.session
      if (reference) return everywhere.get(reference)
      throw new SennitError('invalid-input', 'This is not run from a session.', { hint: 'Name one with --session.' })
    },

    sessions: ({ sessions }: { sessions?: string[] }, caller: Caller) =>
      sessions?.map(everywhere.get) ?? everywhere.childrenOf(caller.session ?? ''),

    worktree({ worktree }: { worktree?: string }, caller: Caller) {
      const reference = worktree ?? own(caller)?.worktreeId ?? caller.cwd
      if (reference) return findWorktree(reference, own(caller)?.repo)
      throw new SennitError('invalid-input', 'No worktree was named.', { hint: 'Name a session, a branch or a path.' })
    },

    project: ({ repo }: { repo?: string }, caller: Caller) => repoNamed(repo ?? ownRepo(caller)),

    /** A session with no repository has only the shared store. */
    store: ({ repo, shared }: { repo?: string; shared: boolean }, caller: Caller) =>
      shared || (!repo && own(caller)?.repo === null) ? null : repoNamed(repo ?? ownRepo(caller)),

    async checkout(where: { repo?: string; worktree?: string }, caller: Caller) {
      const reference = where.worktree ?? (where.repo ? null : caller.session)
      if (!reference) return { repo: await repoNamed(where.repo), worktree: null }
      const worktree = await findWorktree(reference, await repoIfAny(where.repo))
      const repo = worktrees.repoOf(worktree)
      if (repo ?? worktree.machine) return { repo: repo ?? '', worktree }
      throw new SennitError('not-a-repository', `${worktree.path} is a scratch folder, which has no commands.`)
    },

    async place(request: ValidInput<'session.create'>, caller: Caller): Promise<Place> {
      refuseContradictions(request)
      const parent = own(caller)
      if (request.mirror) return { kind: 'mirror', source: everywhere.get(request.mirror) }
      // Otherwise a mirror could have a child do the writing.
      if (parent?.mirrorOf) return { kind: 'mirror', source: parent }
      const reference = request.repo ?? ownRepo(caller)
      const needsRepo = reference || request.worktree || request.inPlace || request.base || request.branch
      // The orchestrator has no repository either, but its workers are meant for one, so it has to say which.
      const followsParent = caller.kind === 'agent' && parent && !needsRepo && !isOrchestrator(config, parent)
      if (request.noRepo || followsParent) return { kind: 'scratch' }
      if (request.worktree)
        return { kind: 'existing-worktree', worktree: await findWorktree(request.worktree, await repoIfAny(reference)) }
      const repo = await repoNamed(reference)
      return request.inPlace && !placeOfRepo(repo)
        ? { kind: 'existing-worktree', worktree: await findWorktree(repo) }
        : { kind: 'new-worktree', repo }
    },
  } satisfies { [Kind in keyof Subjects]: (input: never, caller: Caller) => Subjects[Kind] | Promise<Subjects[Kind]> }
}
