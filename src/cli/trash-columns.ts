import type { TrashEntry } from '../shared/contract/trash'

export const TRASH_COLUMNS = {
  NAME: ({ name }) => name,
  ID: ({ id }) => id,
  BRANCH: ({ session, worktree }) => (session ?? worktree)?.branch ?? null,
  DELETED: ({ deletedAt }) => deletedAt.slice(0, 10),
  EXPIRES: ({ expiresAt }) => expiresAt.slice(0, 10),
} satisfies Record<string, (entry: TrashEntry) => string | null>
