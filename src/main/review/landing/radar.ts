import { existsSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import { hasCode } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import { contestOf } from '../../../shared/session'
import type { LocalEvents } from '../../platform/events'
import { gitWith, type Git } from '../../platform/git'
import { stepsTo } from '../../platform/inside'
import { keyedQueue } from '../../platform/keyed-queue'
import type { Lifetime } from '../../platform/lifetime'
import type { Platform } from '../../platform/platform'
import type { Sessions } from '../../sessions/sessions'
import type { Bases } from '../../worktrees/bases/bases'
import { recalling } from '../../worktrees/bases/recall'
import { isAncestor, listBranches, listCommits, type Branch } from '../../worktrees/branches'
import { changedPaths } from '../../worktrees/changed-files'
import { withUsersFilters } from '../../worktrees/filters'
import { regrafted, trialMerge } from '../../worktrees/merging'
import type { Projects } from '../../worktrees/projects'
import type { Snapshot } from '../../worktrees/snapshot'
import { branchWatcher } from '../../worktrees/watch/refs'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'

/** The list of conflicting files is sent with every update of its worktree, so it is kept short. */
const MOST_FILES_NAMED = 50
/** Looking at one worktree can start a dozen git processes, and a repository can have a thousand worktrees. */
const LOOKS_AT_ONCE = 4

/** The commits of a worktree and of its base when the radar last found changes in it. `head` is null if it had edits. */
interface KnownCommits {
  head: string | null
  baseTips: string[]
}

/**
 * Returns a test, valid for one pass over a repository, of whether a worktree without conflicts is still as the radar
 * knows it. The test takes two git processes where a survey takes a dozen, and most old worktrees pass it.
 */
function unchangedCheck({ git, bases }: { git: Git; bases: Bases }, repo: string, branches: Branch[]) {
  const once = recalling<string[]>()
  return async (worktree: Worktree, last: KnownCommits | undefined): Promise<boolean> => {
    const { path, base, conflicts } = worktree
    if (!base || conflicts.length > 0 || last?.head === null) return false
    // Looking for edits inside a submodule runs git there, which only a survey does with enough care.
    if (existsSync(join(path, '.gitmodules'))) return false
    const options = ['--branch', '--no-ahead-behind', '--untracked-files=normal', '--ignore-submodules=dirty']
    const filtering = await withUsersFilters(git, path)
    const status = (await filtering.run(path, ['status', '--porcelain=v2', ...options])).stdout.toString()
    const head = /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1]
    if (!head || /^[^#\n]/m.test(status)) return false
    const { tips } = await bases.of(worktree, branches)
    if (last) return last.head === head && last.baseTips.join() === tips.join()
    return (await once([head, tips], () => listCommits(git, repo, [head], tips, ['-1']))).length === 0
  }
}

/** A worktree that differs from its base, as its latest survey found it. */
interface ChangedWorktree extends KnownCommits {
  id: string
  repo: string
  snapshot: Snapshot
  /** Lets go of the snapshot's objects. */
  release: () => void
  base: string
  forkPoint: string
  /** Each changed path, under its old name too, with the name it has now. */
  paths: Map<string, string>
}

const isAgainst = ({ conflicts }: Worktree, id: string | null) => conflicts.some(({ worktreeId }) => worktreeId === id)

type Dependencies = Pick<Platform, 'git' | 'events' | 'peers'> & {
  projects: Projects
  worktrees: Worktrees
  surveys: Surveys
  sessions: Pick<Sessions, 'inWorktree'>
}

/** Keeps `Worktree.conflicts` true for the worktrees that sessions work in. Only pairs that share a file are merged. */
export function createRadar(
  { git, events, peers, projects, worktrees, surveys, sessions }: Dependencies,
  lifetime: Lifetime,
) {
  const { bases } = worktrees
  const changed = new Map<string, ChangedWorktree>()
  const watchOnly = branchWatcher(git, followBases, lifetime)
  const rewatch = () => watchOnly([...changed.values()].map(({ repo }) => repo))
  const inOrder = keyedQueue()
  const hasSession = (worktree: Worktree) => sessions.inWorktree(groupIdOf(worktree)).length > 0
  const contestIn = (id: string) =>
    sessions
      .inWorktree(worktrees.byId(id)?.includedIn ?? id)
      .map(contestOf)
      .find(Boolean)
  const changedIn = (repo: string) => [...changed.values()].filter((entry) => entry.repo === repo)

  function record(id: string, worktreeId: string | null, files: string[]): void {
    const conflicts = worktrees.byId(id)?.conflicts
    if (!conflicts) return
    const found = files.length > 0 ? [{ worktreeId, files: files.slice(0, MOST_FILES_NAMED) }] : []
    const all = [...conflicts.filter((conflict) => conflict.worktreeId !== worktreeId), ...found]
    worktrees.update(id, { conflicts: all.toSorted((a, b) => (a.worktreeId ?? '').localeCompare(b.worktreeId ?? '')) })
  }

  function forget(id: string): void {
    changed.get(id)?.release()
    changed.delete(id)
    for (const other of worktrees.inConflict()) if (isAgainst(other, id)) record(other.id, id, [])
    if (worktrees.byId(id)) worktrees.update(id, { conflicts: [] })
    rewatch()
  }

  async function clashOf(one: ChangedWorktree, other: ChangedWorktree): Promise<string[]> {
    const shared = new Set(
      [...one.paths].flatMap(([path, now]) => (other.paths.has(path) ? [path, now, other.paths.get(path)] : [])),
    )
    if (shared.size === 0) return []
    const { repo } = one
    // Quoted, a path may hold the colon that separates this list.
    const both = gitWith(one.snapshot.git, { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(other.snapshot.objects) })
    const { conflicts } = await trialMerge(both, repo, one.snapshot.commit, other.snapshot.commit)
    const clash = conflicts?.filter((file) => shared.has(file))
    if (!clash?.length || one.forkPoint === other.forkPoint) return clash ?? []
    // The newer of the two also holds newer commits of the base, and a conflict with those is the base's.
    // Merged as if both had started where the newer did, only what that one wrote itself can conflict.
    const isOlder = await isAncestor(git, repo, one.forkPoint, other.forkPoint)
    const [older, newer] = isOlder ? [one, other] : [other, one]
    const moved = await regrafted(both, repo, older.snapshot.commit, newer.forkPoint)
    const own = await trialMerge(both, repo, newer.snapshot.commit, moved)
    return clash.filter((file) => own.conflicts?.includes(file))
  }

  /** The paths that differ between two states of a base. Null if it has lost commits, which may change any diff. */
  async function pathsMoved(repo: string, before: string[], now: string[]): Promise<Set<string> | null> {
    const paths = new Set<string>()
    for (const tip of now.filter((each) => !before.includes(each))) {
      for (const old of before)
        for (const path of await changedPaths(git, repo, old, tip))
          stepsTo(path).forEach((step) => paths.add(step === path ? path : `${step}/`))
    }
    return (await listCommits(git, repo, before, now, ['-1'])).length > 0 ? null : paths
  }

  /** A base that has only gained changes to other files alters neither a diff nor a conflict, and costs no survey. */
  async function followBases(repo: string): Promise<void> {
    const [branches, once] = [await listBranches(git, repo), recalling<Set<string> | null>()]
    for (const { id, baseTips, paths } of changedIn(repo)) {
      const worktree = worktrees.byId(id)
      const { tips } = worktree ? await bases.of(worktree, branches) : { tips: baseTips }
      if (!worktree || tips.join() === baseTips.join()) continue
      const moved = await once([baseTips, tips], () => pathsMoved(repo, baseTips, tips))
      const isTouched = (path: string) => moved?.has(`${path}/`) || stepsTo(path).some((step) => moved?.has(step))
      const hasSubmodules = existsSync(join(worktree.path, '.gitmodules'))
      if (!moved || hasSubmodules || isAgainst(worktree, null) || [...paths.keys()].some(isTouched))
        surveys.takeSoon(id)
    }
  }

  async function conflictsWithBase(repo: string, { snapshot, against, forkPoint }: Survey): Promise<string[]> {
    if (against.isGone || against.tips.every((tip) => tip === forkPoint)) return []
    const [{ state, sides }, dropped] = await Promise.all([
      bases.latestOf(repo, against),
      bases.droppedFrom(repo, against, forkPoint),
    ])
    const files = new Set<string>()
    for (const tip of state === 'conflicting' ? against.tips : sides) {
      // Neither what the base has squashed or dropped, nor a conflict between its two sides, is this worktree's doing.
      const isOwnOnly = dropped.length > 0 || state === 'conflicting'
      const theirs = isOwnOnly ? await regrafted(snapshot.git, repo, tip, forkPoint) : tip
      for (const file of (await trialMerge(snapshot.git, repo, snapshot.commit, theirs)).conflicts ?? [])
        files.add(file)
    }
    return [...files]
  }

  async function compare(repo: string, worktree: Worktree, survey: Survey): Promise<void> {
    const { id } = worktree
    const { snapshot, uncommitted, files, ranges, base, forkPoint } = survey
    const head = uncommitted ? null : snapshot.head
    const baseTips = survey.against.tips
    if (files.length === 0 || !worktrees.byId(id) || !hasSession(worktree)) return forget(id)
    const paths = new Map([
      ...files.flatMap(({ path, oldPath }) => [[path, path] as const, [oldPath ?? path, path] as const]),
      // Two commits in one submodule conflict, whichever of its files they change.
      ...ranges.slice(1).map(({ prefix }) => [prefix.slice(0, -1), prefix.slice(0, -1)] as const),
    ])
    const before = changed.get(id)
    const entry = { id, repo, snapshot, release: survey.hold(), head, base, baseTips, forkPoint, paths }
    changed.set(id, entry)
    before?.release()
    const isOnSameBase = before?.baseTips.join() === baseTips.join() && before.forkPoint === forkPoint
    if (isOnSameBase && before.snapshot.tree === snapshot.tree) return
    record(id, null, await conflictsWithBase(repo, survey))
    const clashed = new Set([
      ...(worktrees.byId(id)?.conflicts ?? []).map(({ worktreeId }) => worktreeId),
      ...worktrees.inConflict().flatMap((other) => (isAgainst(other, id) ? other.id : [])),
    ])
    const contest = contestIn(id)
    for (const other of changedIn(repo).filter((each) => each !== entry)) {
      // Only one of some rivals is meant to land.
      if (contest && contest === contestIn(other.id)) continue
      const clash = await clashOf(entry, other).catch((error: unknown) => {
        // A worktree that is deleted meanwhile takes its snapshot with it.
        if (changed.has(other.id)) throw error
        return []
      })
      if (clash.length === 0 && !clashed.has(other.id)) continue
      record(id, other.id, clash)
      record(other.id, id, clash)
    }
    rewatch()
  }

  async function onSurvey({ worktree, survey }: LocalEvents['survey:taken']): Promise<void> {
    const repo = worktrees.repoOf(worktree)
    if (repo) await inOrder(repo, () => compare(repo, worktree, survey)).finally(survey.hold())
  }

  events.onLocal('survey:taken', onSurvey, lifetime)
  events.on((event) => {
    if (event.type === 'worktree:removed') forget(event.worktree.id)
    if (event.type === 'project:moved') {
      for (const { id } of worktrees.ofProject(event.project.id).filter(hasSession)) {
        forget(id)
        surveys.takeSoon(id)
      }
    }
    if (event.type === 'session:deleted' && sessions.inWorktree(event.session.worktreeId).length === 0)
      forget(event.session.worktreeId)
    if (event.type === 'worktree:created' && event.worktree.changes?.files) {
      forget(event.worktree.id)
      surveys.takeSoon(event.worktree.id)
    }
  }, lifetime)
  for (const worktree of worktrees.all())
    if (worktree.changes?.files && hasSession(worktree)) surveys.takeSoon(worktree.id)

  return {
    /** The branch that a worktree was last compared with. The main checkout has no base of its own. */
    baseOf: (id: string) => changed.get(id)?.base,

    /** Looks at every worktree of these repositories now, also at those that nothing is watching. */
    async refresh(repos: string[]): Promise<void> {
      const inItsTurn = pLimit(LOOKS_AT_ONCE)
      for (const repo of repos) {
        const branches = await listBranches(git, repo).catch(() => [])
        const isUnchanged = unchangedCheck({ git, bases }, repo, branches)
        async function look(worktree: Worktree): Promise<void> {
          const { id, machine } = worktree
          try {
            if (machine) await peers.get(machine).whileAnswering(() => surveys.take(id))
            else if (!(await isUnchanged(worktree, changed.get(id)))) await surveys.take(id)
          } catch (error) {
            // A worktree that cannot be read must not be reported as free of conflicts. One that is out of reach
            // keeps those that it had.
            if (worktrees.byId(id)?.missing === false && !hasCode(error, 'not-found', 'unreachable')) throw error
          }
        }
        const own = worktrees.ofProject(projects.at(repo)?.id ?? '').filter((each) => !each.missing && hasSession(each))
        await Promise.all(own.map((worktree) => inItsTurn(look, worktree)))
        await inOrder(repo, () => Promise.resolve())
      }
    },
  }
}
