import { existsSync } from 'node:fs'
import { cp, lstat, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Git } from '../platform/git'

/** A larger untracked file is more likely a dump or a build than work, and would swell the repository for good. */
const MAX_UNTRACKED_BYTES = 10_000_000
const IDENTITY = ['-c', 'user.name=Sennit', '-c', 'user.email=snapshot@sennit.invalid']

export interface Snapshot {
  /** Holds the files as they are on disk. Its parent is `head`. */
  commit: string
  tree: string
  /** Null before the first commit. */
  head: string | null
  /** The tree of what is staged. Null in the middle of a conflict. */
  staged: string | null
  /** Nested repositories and large untracked files. */
  skipped: string[]
}

async function isLeftOut(checkout: string, file: string): Promise<boolean> {
  if (file.endsWith('/')) return true
  // A file that vanished since the listing is dropped by `--remove`.
  const stats = await lstat(join(checkout, file)).catch(() => null)
  return stats !== null && stats.size > MAX_UNTRACKED_BYTES
}

/**
 * Commits a checkout's files through a copy of its index, leaving its index, stash and branch alone. Ignored files
 * never enter, because `git push --mirror` would publish them.
 */
export async function snapshot(git: Git, checkout: string): Promise<Snapshot> {
  const scratch = await mkdtemp(join(tmpdir(), 'sennit-index-'))
  const env = { GIT_INDEX_FILE: join(scratch, 'index') }
  const answer = async (args: string[]) => {
    const { code, stdout } = await git.run(checkout, args, { env })
    return code === 0 ? stdout.toString().trim() : null
  }
  try {
    const [index, head] = await Promise.all([
      git(checkout, ['rev-parse', '--path-format=absolute', '--git-path', 'index']),
      answer(['rev-parse', '--verify', '--quiet', 'HEAD']),
    ])
    // git compares the index's own time with each file's to catch an edit made within the same instant.
    if (existsSync(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true })
    const staged = await answer(['write-tree'])
    const [listing] = await Promise.all([
      git(checkout, ['ls-files', '--others', '--exclude-standard', '-z'], { env }),
      git(checkout, ['-c', 'core.safecrlf=false', 'add', '--update'], { env }),
    ])
    const untracked = listing.split('\0').filter(Boolean)
    const leftOut = await Promise.all(untracked.map((file) => isLeftOut(checkout, file)))
    const input = untracked.flatMap((file, at) => (leftOut[at] ? [] : [`${file}\0`])).join('')
    const add = ['-c', 'core.safecrlf=false', 'update-index', '--add', '--remove', '--replace', '-z', '--stdin']
    if (input) await git(checkout, add, { env, input })
    const tree = await git(checkout, ['write-tree'], { env })
    const parent = head ? ['-p', head] : []
    const commit = await git(checkout, [...IDENTITY, 'commit-tree', '--no-gpg-sign', '-m', 'Snapshot', ...parent, tree])
    return { commit, tree, head, staged, skipped: untracked.filter((_, at) => leftOut[at]) }
  } finally {
    await rm(scratch, { recursive: true, force: true })
  }
}
