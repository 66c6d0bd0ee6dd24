import type { Stats } from 'node:fs'
import { rm, rmdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { hasCode, SennitError } from '../../shared/errors'
import { leftOutUnder, type LeftOut } from '../../shared/left-out'
import { onDisk } from '../platform/file-names'
import { gitWith, type Git } from '../platform/git'
import { timeSlicer } from '../platform/time-slicer'
import { commitOf, noCommitsIn } from './branches'
import { findOnDisk, listFiles, statsReader, updateIndex, type Listing } from './checkout-files'
import { copyPaths } from './copy-tree'
import { withUsersFilters } from './filters'
import { checkOutSubmodule, copyCommits, FORKED, wantedSubmodules, within, type Pair } from './setup/submodules'
import { inScratchFolder, NOTICE_EVERY_EDIT, withCopiedIndex } from './uncommitted'
import { commandUnderWay } from './under-way'

/** The commit that a fork starts at, and the tree of what is staged, which is null in the middle of a conflict. */
export interface ForkStart {
  head: string
  staged: string | null
}

export async function forkStartOf(git: Git, checkout: string): Promise<ForkStart> {
  const [command, head] = await Promise.all([commandUnderWay(git, checkout), commitOf(git, checkout, 'HEAD')])
  if (command) {
    throw new SennitError('conflict', `A git ${command} is under way in ${checkout}, so a fork would lack commits.`, {
      hint: `Run \`git ${command} --continue\` or \`git ${command} --abort\` there, and fork again.`,
    })
  }
  if (!head) throw noCommitsIn(checkout)
  const { code, stdout } = await inScratchFolder(async (folder) =>
    (await withCopiedIndex(await withUsersFilters(git, checkout), checkout, folder)).run(checkout, ['write-tree']),
  )
  return { head, staged: code === 0 ? stdout.toString().trim() : null }
}

/**
 * The paths at which a fresh checkout of `head` may differ from the source. Besides what git calls changed, those are
 * the files that it does not look at, and those whose size or mode shows that a checkout has converted them.
 */
async function mayDiffer(git: Git, { source, path }: Pair, head: string, listing: Listing): Promise<Set<string>> {
  const args = ['diff-index', '-z', '--name-only', '--ignore-submodules=dirty', head, '--']
  const changed = await gitWith(await withUsersFilters(git, source), {}, NOTICE_EVERY_EDIT).fields(source, args)
  const paths = new Set([...changed, ...listing.untracked, ...listing.assumedUnchanged, ...listing.skipped])
  const [original, fresh, giveWay] = [statsReader(source), statsReader(path), timeSlicer()]
  const looks = (stats: Stats | undefined) => stats && `${stats.mode} ${stats.size}`
  for (const file of listing.tracked) {
    if (!paths.has(file) && (original(file)?.isDirectory() || looks(original(file)) !== looks(fresh(file))))
      paths.add(file)
    await giveWay()
  }
  return paths
}

/** Removes a file and, as git would, the folders that this leaves empty. */
async function removeFile(root: string, file: string): Promise<void> {
  await rm(onDisk(root, file))
  try {
    for (let folder = dirname(file); folder !== '.'; folder = dirname(folder)) await rmdir(onDisk(root, folder))
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY')) throw error
  }
}

/** Copies the bytes themselves, since what passes through git is converted on the way. */
async function copyFiles(git: Git, pair: Pair, head: string, listing: Listing): Promise<LeftOut[]> {
  const { source, path } = pair
  const { present, absent, repositories, leftOut } = await findOnDisk(source, await mayDiffer(git, pair, head, listing))
  for (const file of (await findOnDisk(path, [...absent, ...present])).present) await removeFile(path, file)
  const submodules = (await wantedSubmodules(git, { source, path: source })).map(({ folder }) => folder)
  const nested = [
    ...listing.leftOut.flatMap((each) => (each.why === 'nested' ? each.path.slice(0, -1) : [])),
    ...repositories.filter((folder) => !submodules.includes(folder)),
  ]
  leftOut.push(...(await copyPaths(source, path, [...present, ...nested], { keepsTimes: false })))
  return [...listing.leftOut.filter(({ why }) => why !== 'nested'), ...leftOut]
}

/** Marked files keep their mark, so that the new checkout does not commit them either. */
export async function markAsInSource(git: Git, path: string, marks: Pick<Listing, 'assumedUnchanged' | 'skipped'>) {
  const known = new Set(await git.fields(path, ['ls-files', '-z']))
  const ofKnown = (files: string[]) => files.filter((file) => known.has(file))
  await updateIndex(git, path, '--assume-unchanged', ofKnown(marks.assumedUnchanged))
  await updateIndex(git, path, '--skip-worktree', ofKnown(marks.skipped))
  await git.run(path, ['update-index', '-q', '--refresh'])
}

/** Gives a fresh checkout of the source's HEAD all that the source has not committed, and resolves to what it could not. */
export async function carry(plainGit: Git, pair: Pair, { head, staged }: ForkStart): Promise<LeftOut[]> {
  const { source, path } = pair
  const git = await withUsersFilters(plainGit, path)
  const stageAsInSource = () => git(path, ['read-tree', '--no-recurse-submodules', '--reset', staged ?? head])
  const listing = await listFiles(git, source)
  const leftOut = await copyFiles(git, pair, head, listing)
  await stageAsInSource()
  const submodules = await wantedSubmodules(git, pair)
  for (const submodule of submodules) {
    const inner = within(pair, submodule.folder)
    const start = await forkStartOf(git, inner.source)
    // git checks a submodule out at the commit that the index has for it.
    await git(path, ['update-index', '--cacheinfo', `160000,${start.head},${submodule.folder}`])
    await checkOutSubmodule(git, pair, submodule)
    // A clone of a shallow repository brings only what refs lead to.
    await copyCommits(git, inner, [start.head, ...(start.staged ? [start.staged] : [])])
    await git(inner.path, ['config', FORKED, 'true'])
    leftOut.push(...leftOutUnder(submodule.folder, await carry(plainGit, inner, start)))
  }
  if (submodules.length > 0) await stageAsInSource()
  await markAsInSource(git, path, listing)
  return leftOut
}
