import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { nulSeparated, onDisk } from '../../platform/file-names'
import { gitFailure, gitWith, PARALLEL_CHECKOUT, type Git } from '../../platform/git'
import { newId } from '../../platform/ids'
import { moveFolder } from '../../platform/move-folder'
import { fingerprint, privateFolder } from '../../platform/paths'
import { replaceFile } from '../../platform/replace-file'
import { readTextFile } from '../../platform/text-file'
import { commitOf } from '../../worktrees/branches'
import { findOnDisk, resetPaths, stageFiles } from '../../worktrees/checkout-files'
import { eraseFolder } from '../../worktrees/erase-folder'
import { inScratchFolder } from '../../worktrees/uncommitted'

/** git knows this tree without having it. */
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

/** These outrank a worktree's own attributes, so that no file is converted on its way in or out. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding !diff !merge\n'
const CONFIG = `[core]
  repositoryFormatVersion = 0
  compression = 1
  fsync = committed,loose-object
  fsyncMethod = batch
  protectNTFS = false
  protectHFS = false
  attributesFile = /dev/null
[merge]
  directoryRenames = false
[gc]
  auto = 0
`
/** Objects younger than this may belong to a checkpoint that is being taken. */
const GRACE_MS = 3_600_000

/**
 * The git repository that holds the checkpoints of one project. It has every byte itself, and reads neither the
 * project's objects nor anyone's configuration, so nothing that happens to those can change or lose a checkpoint.
 */
export type CheckpointStore = ReturnType<typeof storeAt>

function storeAt(plainGit: Git, folder: string) {
  const git = gitWith(plainGit, { GIT_DIR: folder, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' })
  const garbageNote = join(folder, 'has-garbage')
  const indexOf = (worktreeId: string) => join(folder, 'indexes', worktreeId)
  const gitOn = (files: string, index: string) => gitWith(git, { GIT_WORK_TREE: files, GIT_INDEX_FILE: index })

  /** Runs `work` with a git whose index holds a tree, on the files of a folder. */
  const withTree = <T>(tree: string, files: string, work: (onTree: Git) => Promise<T>) =>
    inScratchFolder(async (scratch) => {
      const onTree = gitOn(files, join(scratch, 'index'))
      await onTree(files, ['read-tree', tree])
      return work(onTree)
    })

  return {
    folder,
    git,
    /** A worktree's index remembers the times and sizes of its files, so that only those that change are read again. */
    indexOf,
    gitOn,

    /**
     * Fills an empty store with the files of HEAD, which the project has compressed already. That is many times
     * faster than compressing them from disk. It cannot make a checkpoint wrong, since an object is named by its bytes.
     */
    async seed(checkout: string): Promise<void> {
      const packs = join(folder, 'objects/pack')
      if (existsSync(packs)) return
      mkdirSync(packs)
      const commit = await commitOf(plainGit, checkout, 'HEAD')
      // A repository that names its objects by another hash has none to give.
      if (commit?.length !== EMPTY_TREE.length) return
      const own = await plainGit(checkout, ['rev-parse', '--path-format=absolute', '--git-path', 'objects'])
      const env = {
        GIT_OBJECT_DIRECTORY: join(folder, 'objects'),
        GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(own),
      }
      const options = ['--quiet', '--revs', '--window=0', '--compression=1', '--missing=allow-any']
      await plainGit.run(checkout, ['pack-objects', ...options, join(packs, 'pack')], {
        env,
        input: `${commit}^{tree}\n`,
      })
    },

    /** Writes files of a tree into a folder. */
    async write(tree: string, paths: string[], into: string): Promise<void> {
      mkdirSync(into, { recursive: true })
      const args = [...PARALLEL_CHECKOUT, 'checkout-index', '-z', '--stdin']
      await withTree(tree, into, (onTree) => onTree(into, args, { input: nulSeparated(paths) }))
    },

    /** `tree` with some paths as a checkout of a commit of the project would have them, filters and line ends included. */
    overlay: (tree: string, source: { checkout: string; commit: string; prefix: string }, paths: string[]) =>
      inScratchFolder(async (scratch) => {
        const { checkout, commit, prefix } = source
        const files = privateFolder(join(scratch, 'files'))
        const onCommit = gitWith(plainGit, { GIT_INDEX_FILE: join(scratch, 'index') }, [
          'core.splitIndex=false',
          'core.sparseCheckout=false',
        ])
        await onCommit(checkout, ['read-tree', '--no-recurse-submodules', commit])
        const inCommit = new Set(await onCommit.fields(checkout, ['ls-files', '-z']))
        const input = nulSeparated(paths.filter((path) => inCommit.has(path)))
        await onCommit(checkout, ['checkout-index', `--prefix=${files}/${prefix}`, '-z', '--stdin'], { input })
        const found = await findOnDisk(
          files,
          paths.map((path) => prefix + path),
        )
        return withTree(tree, files, async (onTree) => {
          await stageFiles(onTree, files, found)
          return onTree(files, ['write-tree'])
        })
      }),

    /** One file of a tree, with each byte as a character. */
    async read(tree: string, path: string): Promise<string> {
      const args = ['cat-file', 'blob', `${tree}:${path}`]
      const result = await git.run(folder, args)
      if (result.code !== 0) throw gitFailure(folder, args, result)
      return result.stdout.toString('latin1')
    },

    /** `tree` with other bytes in one of its files, given as `read` gives them. Null if that is a link. */
    withBytes: (tree: string, path: string, bytes: string) =>
      inScratchFolder((files) =>
        withTree(tree, files, async (onTree) => {
          await onTree(files, ['checkout-index', '-z', '--stdin'], { input: nulSeparated([path]) })
          if (!lstatSync(onDisk(files, path)).isFile()) return null
          writeFileSync(onDisk(files, path), bytes, 'latin1')
          await stageFiles(onTree, files, { present: [path], absent: [] })
          return onTree(files, ['write-tree'])
        }),
      ),

    /** `tree` with some paths as another tree has or lacks them. */
    withPathsOf: (tree: string, other: string, paths: string[]) =>
      inScratchFolder((files) =>
        withTree(tree, files, async (onTree) => {
          await resetPaths(onTree, files, paths, other)
          return onTree(files, ['write-tree'])
        }),
      ),

    /** Keeps trees under these names, or with null unpins them. */
    async pin(trees: Record<string, string | null>): Promise<void> {
      const lines = Object.entries(trees).map(([name, tree]) =>
        tree ? `update refs/checkpoints/${name} ${tree}\n` : `delete refs/checkpoints/${name}\n`,
      )
      await git(folder, ['update-ref', '--stdin'], { input: lines.join('') })
      if (Object.values(trees).includes(null)) writeFileSync(garbageNote, '')
    },

    /** Erases the objects that no pinned tree needs any more. */
    async collectGarbage(): Promise<void> {
      const noted = statSync(garbageNote, { throwIfNoEntry: false })
      if (!noted) return
      // What was unpinned lately may be too young to be erased yet, and so needs another round.
      if (Math.abs(Date.now() - noted.mtimeMs) >= GRACE_MS) rmSync(garbageNote)
      await git(folder, ['gc', '--quiet', '--cruft', `--prune=${GRACE_MS / 1000}.seconds.ago`])
    },
  }
}

export function createStores(git: Git, root: string) {
  const folderOf = (repo: string) => join(root, fingerprint(repo))

  return {
    /** A store is made on first use. git takes a folder for a repository once it has a HEAD, so that comes last. */
    of(this: void, repo: string): CheckpointStore {
      const folder = folderOf(repo)
      if (!existsSync(join(folder, 'HEAD'))) {
        for (const name of ['objects', 'refs', 'info', 'indexes']) privateFolder(join(folder, name))
        const files = { 'info/attributes': ATTRIBUTES, config: CONFIG, HEAD: 'ref: refs/heads/none\n' }
        for (const [name, text] of Object.entries(files)) replaceFile(join(folder, name), text)
      }
      return storeAt(git, folder)
    },

    all: () =>
      (existsSync(root) ? readdirSync(root, { withFileTypes: true }) : []).flatMap((entry) =>
        entry.isDirectory() ? storeAt(git, join(root, entry.name)) : [],
      ),

    /** The store is renamed before it is erased, so that the next use makes a new one at once. */
    async erase(repo: string, through: string): Promise<void> {
      if (!existsSync(folderOf(repo))) return
      const doomed = join(privateFolder(through), newId())
      renameSync(folderOf(repo), doomed)
      await eraseFolder(doomed)
    },
  }
}

/**
 * Puts one store in the place of another, keeping the checkpoints of both. It works on git's files, since it has to
 * finish before anything else uses either store.
 */
export function moveStore(from: CheckpointStore, to: CheckpointStore): void {
  moveFolder(from.folder, to.folder)
  // Besides the store that was in the way just now, a move that was cut off may have left one.
  const parent = dirname(to.folder)
  for (const name of readdirSync(parent))
    if (name.startsWith(`${basename(to.folder)}-`)) mergeInto(to, join(parent, name))
}

function mergeInto(to: CheckpointStore, displaced: string): void {
  const packed = readTextFile(join(displaced, 'packed-refs')) ?? ''
  for (const [, tree, ref = ''] of packed.matchAll(/^(\w+) (refs\/.+)$/gm)) {
    mkdirSync(dirname(join(to.folder, ref)), { recursive: true })
    writeFileSync(join(to.folder, ref), `${tree}\n`)
  }
  for (const name of ['objects', 'refs'].filter((each) => existsSync(join(displaced, each))))
    cpSync(join(displaced, name), join(to.folder, name), { recursive: true, force: false })
  rmSync(displaced, { recursive: true })
}
