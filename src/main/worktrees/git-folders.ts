import type { Git } from '../platform/git'

/** A checkout's own git folder, then the one all its repository's worktrees share, if that is another. */
export async function gitFoldersOf(git: Git, checkout: string): Promise<string[]> {
  const folders = await git(checkout, ['rev-parse', '--path-format=absolute', '--git-dir', '--git-common-dir'])
  return [...new Set(folders.split('\n'))]
}
