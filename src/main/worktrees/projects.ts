import { statSync } from 'node:fs'
import { isAbsolute } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { SennitError } from '../../shared/errors'
import type { Project, Worktree } from '../../shared/project'
import { newId } from '../platform/ids'
import { realPathOf } from '../platform/inside'
import type { Lifetime } from '../platform/lifetime'
import { didYouMean } from '../platform/nearest'
import { expandHome } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { shellQuote } from '../platform/shell-quote'
import { freshName } from './fresh-name'
import { hasWorktreeAt, mainFolderOf, repositoryAt, repositoryName } from './layout'
import type { ProjectMove } from './move-records'

/** For an agent that names a repository which no person has added or configured. */
export function notAddedByAPerson(path: string): SennitError {
  return new SennitError('forbidden', `Only a person can add ${path} as a project.`, {
    hint: 'Ask the user to run `sennit project add` on it.',
  })
}

export function missingRepository(path: string): SennitError {
  return new SennitError('not-found', `The repository is missing: ${path}.`, {
    hint: `Put it back, or say where it is now with \`sennit project move ${shellQuote(path)} NEW-PATH\`.`,
  })
}

export type Projects = ReturnType<typeof createProjects>

export function createProjects({ db, events, git }: Pick<Platform, 'db' | 'events' | 'git'>) {
  const table = records<Project>(db, 'projects')
  const byPath = table.where('path = ?')
  const madeIn = records<Worktree>(db, 'worktrees').where("projectId = ? AND data ->> 'kind' = 'managed'")
  const moveParticipants = new Set<(move: ProjectMove) => void>()

  /** The project that this repository was before it moved. It is known by the worktrees that Sennit made of it. */
  function movedTo(repo: string): Project | undefined {
    const gone = table.all().filter(({ path }) => path !== repo && (!repositoryAt(path) || realPathOf(path) === repo))
    const common = gone.length > 0 && repositoryAt(repo)
    return gone.find(({ id }) => madeIn(id).some(({ path }) => common && hasWorktreeAt(common, path)))
  }

  /** A second project at a repository's new place would split its sessions, trust and knowledge base in two. */
  async function unlessMoved(folder: string): Promise<string> {
    const repo = await mainCheckout(folder)
    const project = byPath(repo)[0] ? undefined : movedTo(repo)
    if (!project) return repo
    throw new SennitError('conflict', `${repo} is the project ${project.name}, which was in ${project.path}.`, {
      hint: `Re-point it first, with \`sennit project move ${shellQuote(project.name)} ${shellQuote(repo)}\`.`,
    })
  }

  /** The main checkout of the repository that holds a folder, which may be in a linked worktree. */
  async function mainCheckout(path: string): Promise<string> {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new SennitError('not-found', `There is no folder at ${path}.`, {
        hint: 'Give the path of a git repository.',
      })
    }
    const args = ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir', '--show-toplevel']
    const { stdout, stderr } = await git.run(path, args)
    const [own, common, top] = stdout.toString().split('\n')
    if (!common) {
      // git also refuses a repository that another user owns, and only its own words say so.
      const reason = stderr.split('\n')[0]?.replace(/^fatal: /, '')
      throw new SennitError('not-a-repository', `${path} is not in a git repository (git says: ${reason}).`, {
        hint: 'Choose a repository, or run `git init` there and make a first commit.',
      })
    }
    // git does not work in a folder that only `core.worktree` names, so the git folder has to stand for it.
    const isCheckout = (folder: string) => folder !== '' && repositoryAt(folder) === realPathOf(common)
    if (own === common && top && isCheckout(top)) return realPathOf(top)
    // A git folder that is kept apart from its checkout does not say where that is, but a project may.
    const known = table.all().find((project) => repositoryAt(project.path) === realPathOf(common))
    if (known) return known.path
    // That of a submodule does say so.
    const named = (await git.run(common, ['rev-parse', '--show-toplevel'])).stdout.toString().trimEnd()
    return realPathOf(isCheckout(named) ? named : mainFolderOf(common))
  }

  /** The path of the repository that a path or a project's name stands for. It need not be a project yet. */
  async function locate(reference: string): Promise<string> {
    const path = expandHome(reference)
    if (isAbsolute(path)) return byPath(path)[0]?.path ?? unlessMoved(path)
    const projects = table.all()
    const named = projects.find(({ id, name }) => id === reference || name.toLowerCase() === reference.toLowerCase())
    if (named) return named.path
    const names = projects.map(({ name }) => name)
    throw new SennitError('not-found', `There is no project or folder called "${reference}".`, {
      hint: didYouMean(reference, names, "Give the repository's path, or see `sennit project list`."),
    })
  }

  /** The project at a main checkout, or the one that `add` would save. */
  function draft(path: string): Project {
    const taken = new Set(table.all().map(({ name }) => name.toLowerCase()))
    const name = freshName(repositoryName(path), (option) => taken.has(option.toLowerCase()))
    return byPath(path)[0] ?? { id: newId(), name, path, createdAt: new Date().toISOString() }
  }

  return {
    all: () => table.all(),
    get: (id: string) => table.get(id),
    at: (path: string) => byPath(path)[0],
    /** Whether this machine has the project's knowledge base and does its landings. */
    isHomeOf: (id: string | null) => [table.get(id ?? '') ?? []].flat().some(({ isCopy }) => !isCopy),
    locate,
    mainCheckout,
    movedTo,
    draft,
    /** `path` comes from `locate`. */
    add(path: string): Project {
      const project = draft(path)
      if (!table.get(project.id)) events.commit({ type: 'project:added', project }, () => table.put(project))
      return project
    },
    addCopy(project: Project): void {
      if (!table.get(project.id)) events.commit({ type: 'project:added', project }, () => table.put(project))
    },
    setMissing(id: string, missing: boolean): void {
      const before = table.get(id)
      if (!before || (before.missing ?? false) === missing) return
      const project = { ...before, missing: missing || undefined }
      events.commit({ type: 'project:updated', project }, () => table.put(project))
    },

    setFetchFailure(path: string, fetchFailure: Project['fetchFailure']): void {
      const [before] = byPath(path)
      if (!before || isDeepStrictEqual(before.fetchFailure, fetchFailure)) return
      const project = { ...before, fetchFailure }
      events.commit({ type: 'project:updated', project }, () => table.put(project))
    },

    /** The last step of `moveProject`. */
    move({ missing: _missing, ...before }: Project, move: ProjectMove): void {
      const project = { ...before, path: move.to }
      events.commit({ type: 'project:moved', project, from: move.from }, () => table.put(project))
      for (const participant of moveParticipants) participant(move)
    },
    /**
     * For what a feature keeps under a repository's path outside the database. The participant runs inside the move's
     * transaction, so nothing can use either path in between, and it fails the move by throwing. It runs again if a
     * crash undoes the transaction.
     */
    addMoveParticipant(participant: (move: ProjectMove) => void, lifetime: Lifetime): void {
      moveParticipants.add(participant)
      lifetime.defer(() => moveParticipants.delete(participant))
    },
    remove: (project: Project) => events.commit({ type: 'project:removed', project }, () => table.delete(project.id)),
  }
}
