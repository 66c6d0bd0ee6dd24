import type { ChangedFile } from '../../shared/project'
import type { Git } from '../platform/git'

const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' }

/** The files that differ between two commits or trees. */
export async function changedFiles(git: Git, checkout: string, from: string, to: string): Promise<ChangedFile[]> {
  const fields = (await git(checkout, ['diff-tree', '-r', '-z', '-M', '--raw', '--numstat', from, to])).split('\0')
  const files: ChangedFile[] = []
  let at = 0
  const next = () => fields[at++] ?? ''
  while (fields[at]?.startsWith(':')) {
    const kind = KINDS[next().split(' ')[4]?.[0] ?? ''] ?? 'modified'
    const oldPath = kind === 'renamed' ? next() : null
    files.push({ path: next(), oldPath, kind, added: 0, removed: 0, binary: false })
  }
  for (const file of files) {
    const [added, removed] = next().split('\t')
    if (file.oldPath) at += 2
    Object.assign(file, added === '-' ? { binary: true } : { added: Number(added), removed: Number(removed) })
  }
  return files
}
