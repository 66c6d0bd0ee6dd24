import { hasCode } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import { keyedQueue } from '../../platform/keyed-queue'
import { logFailure } from '../../platform/log'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import { watchBranches } from '../../worktrees/watch/refs'
import type { Survey } from '../../worktrees/watch/surveys'
import { commitOf, regraft, trialMerge } from './trial-merge'

/** The list travels with every update of its worktree. */
const MOST_FILES_NAMED = 50

interface Blip {
  id: string
  repo: string
  commit: string
  tree: string
  base: string
  baseTip: string | null
  forkPoint: string
  /** Each changed path, under its old name too, with the name it has now. */
  paths: Map<string, string>
}

/** Keeps `Worktree.conflicts` true for the worktrees that sessions work in. Only pairs that share a file are merged. */
export function createRadar({
  git,
  events,
  worktrees,
  surveys,
  sessions: { store },
}: SessionNeeds & { sessions: Sessions }) {
  const blips = new Map<string, Blip>()
  const watching = new Map<string, AbortController>()
  const inOrder = keyedQueue()
  const hasSession = ({ id, includedIn }: Worktree) => store.inWorktree(includedIn ?? id).length > 0
  const blipsIn = (repo: string) => [...blips.values()].filter((blip) => blip.repo === repo)

  function record(id: string, worktreeId: string | null, files: string[]): void {
    const conflicts = worktrees.byId(id)?.conflicts
    if (!conflicts) return
    const found = files.length > 0 ? [{ worktreeId, files: files.slice(0, MOST_FILES_NAMED) }] : []
    const all = [...conflicts.filter((conflict) => conflict.worktreeId !== worktreeId), ...found]
    worktrees.update(id, { conflicts: all.toSorted((a, b) => (a.worktreeId ?? '').localeCompare(b.worktreeId ?? '')) })
  }

  function forget(id: string): void {
    blips.delete(id)
    for (const other of worktrees.all())
      if (other.conflicts.some(({ worktreeId }) => worktreeId === id)) record(other.id, id, [])
    if (worktrees.byId(id)) worktrees.update(id, { conflicts: [] })
    for (const [repo, stop] of watching) if (blipsIn(repo).length === 0 && watching.delete(repo)) stop.abort()
  }

  async function clashOf(one: Blip, other: Blip): Promise<string[]> {
    const shared = new Set(
      [...one.paths].flatMap(([path, now]) => (other.paths.has(path) ? [path, now, other.paths.get(path)] : [])),
    )
    if (shared.size === 0) return []
    const { repo } = one
    const clash = (await trialMerge(git, repo, one.commit, other.commit)).conflicts?.filter((file) => shared.has(file))
    if (!clash?.length || one.forkPoint === other.forkPoint) return clash ?? []
    // The newer of the two also holds newer commits of the base, and a conflict with those is the base's.
    // Merged as if both had started where the newer did, only what that one wrote itself can conflict.
    const isOlder = (await git.run(repo, ['merge-base', '--is-ancestor', one.forkPoint, other.forkPoint])).code === 0
    const [older, newer] = isOlder ? [one, other] : [other, one]
    const own = await trialMerge(git, repo, newer.commit, await regraft(git, repo, older.tree, newer.forkPoint))
    return clash.filter((file) => own.conflicts?.includes(file))
  }

  async function followBases(repo: string): Promise<void> {
    for (const base of new Set(blipsIn(repo).map((blip) => blip.base))) {
      const tip = await commitOf(git, repo, base)
      for (const blip of blipsIn(repo)) if (blip.base === base && blip.baseTip !== tip) surveys.takeSoon(blip.id)
    }
  }

  async function sweep(
    repo: string,
    worktree: Worktree,
    { snapshot: { commit, tree }, files, base, forkPoint }: Survey,
  ): Promise<void> {
    const { id } = worktree
    if (files.length === 0 || !worktrees.byId(id) || !hasSession(worktree)) return forget(id)
    const baseTip = await commitOf(git, repo, base)
    const before = blips.get(id)
    if (before?.tree === tree && before.baseTip === baseTip && before.forkPoint === forkPoint)
      return void (before.commit = commit)
    const paths = new Map(
      files.flatMap(({ path, oldPath }) => [[path, path] as const, [oldPath ?? path, path] as const]),
    )
    const blip = { id, repo, commit, tree, base, baseTip, forkPoint, paths }
    blips.set(id, blip)
    record(
      id,
      null,
      baseTip && baseTip !== forkPoint ? ((await trialMerge(git, repo, commit, baseTip)).conflicts ?? []) : [],
    )
    for (const other of blipsIn(repo).filter((each) => each !== blip)) {
      const clash = await clashOf(blip, other)
      record(id, other.id, clash)
      record(other.id, id, clash)
    }
    if (watching.has(repo)) return
    const stop = new AbortController()
    watching.set(repo, stop)
    watchBranches(git, repo, stop.signal, () => void followBases(repo).catch(logFailure('Following a base')))
  }

  surveys.onSurvey((worktree, survey) => {
    const repo = worktrees.repoOf(worktree)
    if (repo) inOrder(repo, () => sweep(repo, worktree, survey)).catch(logFailure('Looking for conflicts'))
  })
  events.on((event) => {
    if (event.type === 'worktree:removed') forget(event.worktree.id)
    if (event.type === 'session:deleted' && store.inWorktree(event.session.worktreeId).length === 0)
      forget(event.session.worktreeId)
    if (event.type === 'worktree:created' && event.worktree.changes?.files) {
      forget(event.worktree.id)
      surveys.takeSoon(event.worktree.id)
    }
  })
  for (const worktree of worktrees.all())
    if (worktree.changes?.files && hasSession(worktree)) surveys.takeSoon(worktree.id)

  return {
    /** Looks at every worktree of these repositories now, also at those that nothing is watching. */
    async refresh(repos: string[]): Promise<void> {
      const wanted = worktrees
        .all()
        .filter((each) => repos.includes(worktrees.repoOf(each) ?? '') && !each.missing && hasSession(each))
      const look = ({ id }: Worktree) =>
        surveys.take(id).catch((error: unknown) => {
          // One that cannot be read must not pass for one without conflicts.
          if (worktrees.byId(id)?.missing === false && !hasCode(error, 'not-found')) throw error
        })
      await Promise.all(wanted.map(look))
      await Promise.all(repos.map((repo) => inOrder(repo, () => Promise.resolve())))
    },
  }
}
