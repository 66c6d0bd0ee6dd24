import type { Git } from '../platform/git'

export interface Listed {
  path: string
  branch: string | null
  isBare: boolean
}

/** The worktrees git knows of, the main one first. */
export async function listWorktrees(git: Git, repo: string): Promise<Listed[]> {
  const listing = await git(repo, ['worktree', 'list', '--porcelain', '-z'])
  return listing
    .split('\0\0')
    .filter(Boolean)
    .map((entry, index) => {
      const lines = entry.split('\0')
      const value = (prefix: string) => lines.find((line) => line.startsWith(prefix))?.slice(prefix.length)
      // In a submodule, git gives the main worktree the path of its git folder.
      const path = index === 0 ? repo : (value('worktree ') ?? '')
      return { path, branch: value('branch refs/heads/') ?? null, isBare: lines.includes('bare') }
    })
}
