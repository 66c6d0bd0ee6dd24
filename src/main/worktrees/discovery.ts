import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { Project, Worktree } from '../../shared/project'
import { ancestorsOf, isInside } from '../platform/inside'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { watchFolder, type FolderWatch } from '../platform/watch/folder'
import { isUnlocked, unlockWorktree } from './git-crypt'
import { linkedGitFolders } from './git-folders'
import { projectIdentities } from './identity'
import { isInSennitsFolders, repositoryAt } from './layout'
import { listWorktrees } from './listing'
import type { Projects } from './projects'
import { newWorktree, type WorktreeTable } from './table'

/** A rebase or a removal touches the watched names many times in a row. */
const SETTLE_MS = 200

/** Whether another repository, such as a fresh clone, has taken the place of the one that a worktree was made of. */
const isOfEarlierRepository = ({ kind, path, createdAt }: Worktree, common: string) =>
  kind === 'managed' && existsSync(path) && !repositoryAt(path) && statSync(common).birthtimeMs > Date.parse(createdAt)

/** Keeps the stored worktrees in line with what people and agents do with git and `rm`. */
export function worktreeDiscovery(
  platform: Pick<Platform, 'db' | 'events' | 'git' | 'paths'>,
  projects: Projects,
  table: WorktreeTable,
  lifetime: Lifetime,
) {
  const { git, events, paths } = platform
  const identities = projectIdentities(platform, lifetime)
  const watchers = new Map<string, FolderWatch[]>()
  const due = new Set<string>()
  /** The projects in which git-crypt was last seen unlocked. */
  const unlocked = new Set<string>()

  function refreshSoon(id: string): void {
    if (due.has(id)) return
    due.add(id)
    lifetime.after(SETTLE_MS, () => {
      due.delete(id)
      const project = projects.get(id)
      if (project) refresh(project).catch(logFailure(`Listing the worktrees of ${project.name}`))
    })
  }

  function unwatch(id: string): void {
    for (const watcher of watchers.get(id) ?? []) watcher.close()
    watchers.delete(id)
  }
  lifetime.defer(() => [...watchers.keys()].forEach(unwatch))

  /** Watches chosen names in single folders, because a tree watcher would wake at every write to an index. */
  function rewatch({ id, path: repo }: Project, common: string | null): void {
    const names = new Map<string, Set<string> | null>()
    // A repository also moves when a folder above it is renamed. On macOS a watch hears of all that happens below it,
    // which is too much for the home folder.
    const above = ancestorsOf(repo).filter((folder) => !isInside(homedir(), dirname(folder)) && dirname(folder) !== '/')
    for (const path of [...table.ofProject(id).flatMap((each) => (each.machine ? [] : each.path)), repo, ...above])
      names.set(dirname(path), (names.get(dirname(path)) ?? new Set<string>()).add(basename(path)))
    if (common) {
      names.set(common, new Set(['HEAD', 'worktrees', 'config'])).set(join(common, 'worktrees'), null)
      const admins = linkedGitFolders(common)
      for (const admin of admins) names.set(admin, new Set(['HEAD', 'gitdir']))
      // With reftable, a switch of branch leaves the file HEAD alone.
      if (existsSync(join(common, 'reftable')))
        for (const folder of [common, ...admins]) names.set(join(folder, 'reftable'), new Set(['tables.list']))
    }
    const fresh = [...names].map(([folder, wanted]) =>
      watchFolder(folder, (name) => (!wanted || !name || wanted.has(name)) && refreshSoon(id)),
    )
    unwatch(id)
    watchers.set(id, fresh)
  }

  /** A worktree in Sennit's folders with no row is half-made or internal, unless it lies inside a known worktree. */
  const isOwn = (path: string) =>
    isInSennitsFolders(paths, path) &&
    !ancestorsOf(path).some((outer) => table.at(outer) && isInSennitsFolders(paths, outer))

  /** `git-crypt unlock` decrypts only the checkout in which it runs. */
  async function followGitCrypt({ id }: Project, common: string): Promise<void> {
    if (!isUnlocked(common)) return void unlocked.delete(id)
    if (unlocked.has(id)) return
    unlocked.add(id)
    for (const { path } of table.ofProject(id).filter(({ kind, missing }) => kind === 'managed' && !missing))
      await unlockWorktree(git, path).catch(logFailure(`Decrypting ${path}`))
  }

  const refresh = (project: Project) =>
    table.inRepositories([project.path], async () => {
      // It may have been removed or re-pointed while this waited.
      if (projects.get(project.id)?.path !== project.path || lifetime.signal.aborted) return
      const common = repositoryAt(project.path)
      // Watching starts before the listing, so that no change falls between the two.
      rewatch(project, common)
      const all = common ? await listWorktrees(git, project.path) : []
      // A git folder is no place to work, even if `core.worktree` gives it a checkout.
      const listed = all.filter(({ isBare, path }) => !isBare && path !== common)
      if (!projects.get(project.id)) return
      const known = table.ofProject(project.id).filter(({ machine }) => !machine)
      projects.setMissing(project.id, !common || known.some((worktree) => isOfEarlierRepository(worktree, common)))
      const knownPaths = new Set(known.map(({ path }) => path))
      const entries = new Map(listed.map((entry) => [entry.path, entry]))
      for (const before of known) {
        const entry = entries.get(before.path)
        const now = { missing: !entry || !existsSync(before.path), branch: (entry ?? before).branch }
        if (now.missing !== before.missing || now.branch !== before.branch) table.update(before.id, now)
      }
      for (const { path, branch } of listed) {
        const kind = path === project.path ? 'main' : 'external'
        if (knownPaths.has(path) || !existsSync(path)) continue
        if (kind === 'external' && isOwn(path)) continue
        table.add(newWorktree({ projectId: project.id, kind, name: basename(path), path, branch }))
      }
      if (!common) return
      // Not awaited, since a long history must not hold up a new session.
      if (!projects.get(project.id)?.missing) void identities.note(project)
      await followGitCrypt(project, common)
    })

  return {
    refresh,
    identities,
    startWatching(): void {
      for (const { id } of projects.all()) refreshSoon(id)
      events.on((event) => {
        if (event.type === 'project:removed') unwatch(event.project.id)
        if (event.type === 'worktree:created' && event.worktree.projectId) refreshSoon(event.worktree.projectId)
      }, lifetime)
    },
  }
}
