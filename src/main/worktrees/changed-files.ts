import type { ChangedFile } from '../../shared/project'
import type { Git } from '../platform/git'

const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' }

/** Two commits or trees, and a git and a folder with which to compare them. */
export interface Range {
  git: Git
  checkout: string
  /** Goes before each path. It is a submodule's folder with a slash, or empty. */
  prefix: string
  from: string
  to: string
}

/** Names the two objects of a changed file. A side that it lacks is zeros, or empty. */
export const fileVersion = (...ids: [before: string, after: string]) =>
  ids.map((id) => id.slice(0, 12).padEnd(12, '0')).join('')

/** The files that differ between two commits or trees. */
export async function changedFiles(git: Git, checkout: string, from: string, to: string): Promise<ChangedFile[]> {
  const args = ['diff-tree', '-r', '-z', '-M', '--raw', '--numstat', '--ignore-submodules=none', from, to]
  const fields = await git.fields(checkout, args)
  const files: ChangedFile[] = []
  let at = 0
  const next = () => fields[at++] ?? ''
  while (fields[at]?.startsWith(':')) {
    const [, , before = '', after = '', status = ''] = next().split(' ')
    const kind = KINDS[status.charAt(0)] ?? 'modified'
    const version = fileVersion(before, after)
    const oldPath = kind === 'renamed' ? next() : null
    files.push({ path: next(), oldPath, kind, added: 0, removed: 0, binary: false, version })
  }
  for (const file of files) {
    const [added, removed] = next().split('\t')
    if (file.oldPath) at += 2
    Object.assign(file, added === '-' ? { binary: true } : { added: Number(added), removed: Number(removed) })
  }
  return files
}

export async function filesOf(ranges: Range[]): Promise<ChangedFile[]> {
  const each = ranges.map(async ({ git, checkout, prefix, from, to }) =>
    (await changedFiles(git, checkout, from, to)).map((file) => ({
      ...file,
      path: prefix + file.path,
      oldPath: file.oldPath && prefix + file.oldPath,
    })),
  )
  return (await Promise.all(each)).flat()
}

/** The paths alone, with a rename as two. */
export const changedPaths = (git: Git, checkout: string, from: string, to: string, ...options: string[]) =>
  git.fields(checkout, ['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules', ...options, from, to])

/** The innermost of these ranges that holds a path. */
export const rangeHolding = (path: string, ranges: Range[]) => ranges.findLast(({ prefix }) => path.startsWith(prefix))
