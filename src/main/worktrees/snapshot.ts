import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { leftOutUnder, type LeftOut } from '../../shared/left-out'
import { nulSeparated } from '../platform/file-names'
import { gitWith, type Git } from '../platform/git'
import { commitOf, noCommitsIn, treeOf } from './branches'
import type { Range } from './changed-files'
import { movedSubmodules } from './edited-submodules'
import { withUsersFilters } from './filters'
import { repositoryAt } from './layout'
import { stageUncommitted, withCopiedIndex } from './uncommitted'

/** With a fixed author and date, the same files on the same parents always give the same commit. */
const NOBODY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Sennit'],
    [`GIT_${role}_EMAIL`, 'snapshot@sennit.invalid'],
    [`GIT_${role}_DATE`, '@1000000000 +0000'],
  ]),
)

/** A commit for git to merge or compare, which no branch will hold. */
export const scratchCommit = (git: Git, cwd: string, tree: string, ...parents: string[]) =>
  git(cwd, ['commit-tree', '--no-gpg-sign', '-m', 'Snapshot', ...parents.flatMap((each) => ['-p', each]), tree], {
    env: NOBODY,
  })

/** What committing everything in a checkout would give. */
export interface Snapshot {
  checkout: string
  /** The folder of the objects that the repository lacks, and a git that reads and writes there. */
  objects: string
  git: Git
  head: string
  /** Its parent is `head`. In its `tree`, a submodule with edits is at the commit of its own snapshot. */
  commit: string
  tree: string
  /** The same tree with each submodule at the commit that it really has. */
  shown: string
  submodules: Map<string, Snapshot>
  leftOut: LeftOut[]
  /** Why the work of a worktree on another machine cannot be taken as it stands. */
  obstacle?: string | null
}

/** A git that writes its objects to `objects`, and reads those of the repository too. */
const gitWritingTo = (objects: string, git: Git, ...settings: string[]) =>
  gitWith(git, { GIT_OBJECT_DIRECTORY: objects }, ['core.looseCompression=0', 'core.fsync=none', ...settings])

/** A snapshot of files that are on another machine. `bring` puts the objects of `tree` where the git that it gets writes. */
export async function snapshotFrom(
  plainGit: Git,
  {
    checkout,
    folder,
    head,
    tree,
    leftOut,
  }: Pick<Snapshot, 'checkout' | 'head' | 'tree' | 'leftOut'> & { folder: string },
  bring: (git: Git) => Promise<void>,
): Promise<Snapshot> {
  const objects = join(folder, 'objects')
  await mkdir(join(objects, 'info'), { recursive: true })
  await writeFile(join(objects, 'info/alternates'), `${repositoryAt(checkout)}/objects\n`)
  const git = gitWritingTo(objects, plainGit)
  await bring(git)
  const commit = await scratchCommit(git, checkout, tree, head)
  return { checkout, objects, git, head, commit, tree, shown: tree, submodules: new Map(), leftOut }
}

/** Changes nothing in the repository. All that it writes is in `folder`, and is good until that is removed. */
export async function snapshot(git: Git, checkout: string, folder: string): Promise<Snapshot> {
  const objects = join(folder, 'objects')
  await mkdir(join(objects, 'info'), { recursive: true })
  const asked = ['rev-parse', '--path-format=absolute', '--git-path', 'objects', '--verify', '--quiet', 'HEAD']
  const [answer, plainGit] = await Promise.all([git.run(checkout, asked), withUsersFilters(git, checkout)])
  const indexed = await withCopiedIndex(plainGit, checkout, folder)
  const [own, head] = answer.stdout.toString().split('\n')
  if (!head) throw noCommitsIn(checkout)
  await writeFile(join(objects, 'info/alternates'), `${own}\n`)
  // The filter of git-lfs keeps a copy of each version that it is shown.
  const staging = gitWritingTo(objects, indexed, `lfs.storage=${join(folder, 'lfs')}`)

  const { leftOut, submodules: edited } = await stageUncommitted(staging, checkout, plainGit)
  const shown = await staging(checkout, ['write-tree'])
  const submodules = new Map<string, Snapshot>()
  for (const path of edited) {
    const inner = await snapshot(git, join(checkout, path), join(folder, `submodule-${submodules.size}`))
    submodules.set(path, inner)
    leftOut.push(...leftOutUnder(path, inner.leftOut))
    if (inner.tree === (await treeOf(plainGit, inner.checkout, inner.head))) continue
    const input = nulSeparated([`160000 ${inner.commit}\t${path}`])
    await staging(checkout, ['update-index', '-z', '--index-info'], { input })
  }
  const tree = submodules.size > 0 ? await staging(checkout, ['write-tree']) : shown
  const commit = await scratchCommit(staging, checkout, tree, head)
  return { checkout, objects, git: gitWritingTo(objects, git), head, commit, tree, shown, submodules, leftOut }
}

/** What to compare to see all that has changed since a commit: the checkout, then each submodule that differs. */
export async function rangesSince(
  plainGit: Git,
  { checkout, git, shown, submodules }: Pick<Snapshot, 'checkout' | 'git' | 'shown' | 'submodules'>,
  from: string,
  prefix = '',
): Promise<Range[]> {
  const ranges = [{ git, checkout, prefix, from, to: shown }]
  const moved = existsSync(join(checkout, '.gitmodules')) ? await movedSubmodules(git, checkout, from, shown) : []
  for (const folder of new Set([...submodules.keys(), ...moved.map((each) => each.folder)])) {
    const [path, move] = [join(checkout, folder), moved.find((each) => each.folder === folder)]
    const head = existsSync(join(path, '.git')) && (await commitOf(plainGit, path, move?.commit ?? 'HEAD'))
    if (!head) continue
    // A submodule that is new, or too shallow to have its earlier commit, shows its uncommitted edits alone.
    const start = (move?.before && (await commitOf(plainGit, path, move.before))) || head
    const inner = submodules.get(folder) ?? { checkout: path, git: plainGit, shown: head, submodules: new Map() }
    ranges.push(...(await rangesSince(plainGit, inner, start, `${prefix}${folder}/`)))
  }
  return ranges
}
