import { accessSync, constants, existsSync, lstatSync, type Stats } from 'node:fs'
import { dirname } from 'node:path'
import { hasCode } from '../../shared/errors'
import { MAX_UNTRACKED_BYTES, type LeftOut } from '../../shared/left-out'
import { nulSeparated, onDisk } from '../platform/file-names'
import { fieldsOf, gitFailure, type Git } from '../platform/git'
import { timeSlicer } from '../platform/time-slicer'

/** When git refuses more files than this, the fault is not theirs: a filter is missing, or the disk is full. */
const MOST_REFUSED = 20

/** All that git does not ignore in one checkout. A submodule is one tracked path. */
export interface Listing {
  tracked: string[]
  untracked: string[]
  /** The tracked files that git has been told not to look at. A sparse checkout marks what it omits as `skipped`. */
  assumedUnchanged: string[]
  skipped: string[]
  leftOut: LeftOut[]
}

export async function listFiles(git: Git, checkout: string): Promise<Listing> {
  const args = ['ls-files', '-z', '-v', '--cached', '--others', '--exclude-standard']
  const result = await git.run(checkout, args, { env: { LC_ALL: 'C' } })
  if (result.code !== 0) throw gitFailure(checkout, args, result)
  const closed = result.stderr.matchAll(/^warning: could not open directory '(.*)': /gm)
  const leftOut = Array.from(closed, ([, path = '']): LeftOut => ({ path, why: 'unreadable' }))
  const listing: Listing = { tracked: [], untracked: [], assumedUnchanged: [], skipped: [], leftOut }
  for (const entry of fieldsOf(result.stdout)) {
    const [tag, path] = [entry.charAt(0), entry.slice(2)]
    if (tag !== '?') listing.tracked.push(path)
    else if (path.endsWith('/')) leftOut.push({ path, why: 'nested' })
    else listing.untracked.push(path)
    if (tag === 'h' || tag === 's') listing.assumedUnchanged.push(path)
    if (tag === 'S' || tag === 's') listing.skipped.push(path)
  }
  return listing
}

/** Looks paths up as git sees them: what lies behind a link to a folder is not there. */
export function statsReader(checkout: string): (path: string) => Stats | undefined {
  const folders = new Map([['.', true]])
  function statsOf(path: string): Stats | undefined {
    const folder = dirname(path)
    if (!folders.has(folder)) folders.set(folder, statsOf(folder)?.isDirectory() ?? false)
    return folders.get(folder) ? lstatSync(onDisk(checkout, path), { throwIfNoEntry: false }) : undefined
  }
  return statsOf
}

/** What is on disk at each of some paths. */
export interface Findings {
  /** Readable files, and links. */
  present: string[]
  absent: string[]
  /** Folders with a repository of their own. */
  repositories: string[]
  leftOut: LeftOut[]
}

export async function findOnDisk(checkout: string, paths: Iterable<string>, untracked: string[] = []) {
  const found: Findings = { present: [], absent: [], repositories: [], leftOut: [] }
  const [statsOf, isUntracked, giveWay] = [statsReader(checkout), new Set(untracked), timeSlicer()]
  for (const path of paths) {
    try {
      const stats = statsOf(path)
      if (stats?.isFile()) accessSync(onDisk(checkout, path), constants.R_OK)
      if (stats?.isDirectory() && existsSync(onDisk(checkout, path, '.git'))) found.repositories.push(path)
      else if (!stats?.isFile() && !stats?.isSymbolicLink()) found.absent.push(path)
      else if (stats.size > MAX_UNTRACKED_BYTES && isUntracked.has(path)) found.leftOut.push({ path, why: 'large' })
      else found.present.push(path)
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'ENOTDIR')) found.absent.push(path)
      else found.leftOut.push({ path, why: 'unreadable' })
    }
    await giveWay()
  }
  return found
}

/** The tracked files that a sparse checkout keeps off the disk. */
export const absentFromSparse = async (git: Git, checkout: string) =>
  new Set((await findOnDisk(checkout, (await listFiles(git, checkout)).skipped)).absent)

export async function updateIndex(git: Git, checkout: string, option: string, paths: string[]): Promise<void> {
  if (paths.length > 0) await git(checkout, ['update-index', option, '-z', '--stdin'], { input: nulSeparated(paths) })
}

/** Has an index hold these paths as a commit or a tree has or lacks them. */
export async function resetPaths(git: Git, checkout: string, paths: string[], source = 'HEAD'): Promise<void> {
  const args = [
    '--literal-pathspecs',
    'reset',
    '--quiet',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
    source,
    '--',
  ]
  if (paths.length > 0) await git(checkout, args, { input: nulSeparated(paths) })
}

/**
 * Brings an index in line with these paths, and resolves to those that git refuses, as it does a file that is not in the
 * encoding its attributes name. git stops at the first such file, so a list that fails is tried again in halves.
 */
export async function stageFiles(
  git: Git,
  checkout: string,
  { present, absent }: Pick<Findings, 'present' | 'absent'>,
): Promise<LeftOut[]> {
  const args = ['-c', 'core.safecrlf=false', 'update-index', '--add', '--remove', '--replace', '-z', '--stdin']
  const refused: LeftOut[] = []

  async function stage(paths: string[]): Promise<void> {
    const result = await git.run(checkout, args, { input: nulSeparated(paths), env: { LC_ALL: 'C' } })
    const unsafe = Array.from(result.stderr.matchAll(/^Ignoring path (.*)$/gm), ([, path = '']) => path)
    if (result.code === 0) return void refused.push(...unsafe.map((path) => ({ path, why: 'unreadable' as const })))
    const isGeneral = /index\.lock|No space left|quota exceeded|insufficient permission/.test(result.stderr)
    if (isGeneral || refused.length >= MOST_REFUSED) throw gitFailure(checkout, args, result)
    if (paths.length === 1) return void refused.push({ path: paths.join(), why: 'unreadable' })
    await stage(paths.slice(0, paths.length >> 1))
    await stage(paths.slice(paths.length >> 1))
  }

  await updateIndex(git, checkout, '--force-remove', absent)
  if (present.length > 0) await stage(present)
  return refused
}
