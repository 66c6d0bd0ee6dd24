import { constants } from 'node:fs'
import { cp, lstat } from 'node:fs/promises'

async function isCopyable(path: string): Promise<boolean> {
  const stats = await lstat(path)
  return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink()
}

/** Copy-on-write where the disk can. Links stay links; sockets and pipes are left out. */
export function copyTree(from: string, to: string): Promise<void> {
  const mode = constants.COPYFILE_FICLONE
  return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode, filter: isCopyable })
}
