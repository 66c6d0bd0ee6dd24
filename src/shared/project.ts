export interface Project {
  id: string
  name: string
  /** The main checkout. */
  path: string
  createdAt: string
}

export interface Worktree {
  id: string
  /** Null for a scratch folder. */
  projectId: string | null
  name: string
  path: string
  /** Null on a detached HEAD and in a scratch folder. */
  branch: string | null
  /** The branch or commit it started from. */
  base: string | null
  createdAt: string
}
