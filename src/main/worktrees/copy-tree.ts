import { constants } from 'node:fs'
import { cp, lstat, readFile } from 'node:fs/promises'
import { isAbsolute, join, resolve } from 'node:path'

/** Whether a copy of this folder would still use the original's HEAD and index. */
async function sharesGitFolder(folder: string, root: string): Promise<boolean> {
  // Nearly every folder has no such file.
  const link = await readFile(join(folder, '.git'), 'utf8').catch(() => '')
  const target = /^gitdir: (.+)/.exec(link)?.[1]
  return target !== undefined && (isAbsolute(target) || !resolve(folder, target).startsWith(`${resolve(root)}/`))
}

/** Copy-on-write where the disk can. Links stay links; sockets, pipes and linked git worktrees are left out. */
export function copyTree(from: string, to: string): Promise<void> {
  async function filter(path: string): Promise<boolean> {
    const stats = await lstat(path)
    return stats.isDirectory() ? !(await sharesGitFolder(path, from)) : stats.isFile() || stats.isSymbolicLink()
  }
  const mode = constants.COPYFILE_FICLONE
  return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, mode, filter })
}
