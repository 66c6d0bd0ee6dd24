import { z } from 'zod'
import { text, word, worktreeRef } from './fields'
import { operation, shape } from './operation'

export interface Note {
  worktreeId: string
  text: string
  /** Names this text. A write that gives it is merged with whatever has changed since. */
  version: string
  /** A session's name, or `user`. Null for a note that nobody has written. */
  editedBy: string | null
  editedAt: string | null
}

export interface Revision {
  version: string
  by: string
  at: string
}

export type DocumentChange =
  | { type: 'note:changed'; worktreeId: string; version: string; by: string }
  | { type: 'store:changed'; projectId: string | null; key: string }

const whose = z.strictObject({
  worktree: worktreeRef.optional().describe('A session, branch or path. Default: your own'),
})
const markdown = text(1_000_000)

export const documentOperations = {
  'notes.get': operation({
    description: "Read a worktree's notes.",
    access: 'anyone',
    tool: 'read_notes',
    input: whose.extend({ version: word.optional().describe('An earlier version') }),
    output: shape<Note>(),
  }),
  'notes.write': operation({
    description: "Replace a worktree's notes, or add to their end.",
    access: 'anyone',
    tool: 'write_notes',
    input: whose.extend({
      text: markdown,
      append: z.boolean().default(false),
      version: word.optional().describe('The version you edited. What others changed since is merged in'),
    }),
    /** The note as it now stands. Edits that cannot be merged are refused with `conflict`. */
    output: shape<Note>(),
  }),
  'notes.log': operation({
    description: "List the versions of a worktree's notes, latest first.",
    access: 'anyone',
    input: whose,
    output: shape<Revision[]>(),
  }),
}
