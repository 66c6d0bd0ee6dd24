import { z } from 'zod'
import type { Worktree } from '../project'
import type { Session } from '../session'
import { nothing, repoRef, sessionRef, word, worktreeRef } from './fields'
import { operation, shape } from './operation'

/** A deleted session, or a worktree that was removed with none. */
export interface TrashEntry {
  id: string
  name: string
  session: Session | null
  /** The worktree that went with it. Null if that is still in use, or is not Sennit's to remove. */
  worktree: Worktree | null
  deletedAt: string
  expiresAt: string
}

/** A session that a delete would take. `unlanded` is what it holds that its base lacks, such as "uncommitted edits". */
export type SelectedSession = Session & { unlanded: string | null }

/** A hundred years. */
const MOST_STALE_MS = 36_500 * 86_400_000

export const trashOperations = {
  'session.select': operation({
    description: 'The sessions that a delete with these filters would take. Filters combine with AND.',
    subject: 'engine',
    need: 'read',
    input: z.strictObject({
      sessions: z.array(sessionRef).max(1000).optional(),
      repo: repoRef.optional(),
      stopped: z.boolean().optional().describe('Spares those that a reboot cut off'),
      done: z.boolean().optional(),
      landed: z.boolean().optional().describe('At rest, with all their work on their base'),
      staleMs: z
        .number()
        .positive()
        .max(MOST_STALE_MS)
        .optional()
        .describe('No input, output or change of state for this long'),
    }),
    /** `hint` names those that `landed` spared, or says what to try when nothing matched. */
    output: shape<{ sessions: SelectedSession[]; hint: string | null }>(),
  }),
  'session.delete': operation({
    description: 'Stop sessions and move them to the trash, each worktree with its last session. Branches stay.',
    subject: 'sessions',
    need: 'control',
    input: z.strictObject({
      sessions: z.array(sessionRef).min(1).max(100_000),
      landed: z.boolean().optional().describe('Refuse any that has not landed, or has done more since'),
      keeping: word.optional().describe('Refuse all if the session with this id is gone or going'),
    }),
    output: shape<{ deleted: TrashEntry[]; failed: { name: string; reason: string }[] }>(),
  }),
  'worktree.remove': operation({
    description: 'Move a worktree that Sennit made, and that has no session, to the trash.',
    subject: 'worktree',
    need: 'manage',
    input: z.strictObject({ worktree: worktreeRef }),
    output: shape<TrashEntry>(),
  }),
  'trash.restore': operation({
    description: 'Bring back a deleted session, stopped, with everything that existed only in its worktree.',
    subject: 'engine',
    need: 'manage',
    input: z.strictObject({ entry: word.describe('Its id, or its name for the latest one') }),
    /** `notes` say what could not be as it was, such as a name that has since been taken. */
    output: shape<{ session: Session | null; worktree: Worktree; notes: string[] }>(),
  }),
  'trash.list': operation({
    description: 'List the trash, latest first.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<TrashEntry[]>(),
  }),
  'trash.size': operation({
    description: 'Measure the trash on disk, in all and for each entry by id.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<{ bytes: number; entries: Record<string, number> }>(),
  }),
  'trash.empty': operation({
    description: 'Erase the trash, or some entries of it, for good.',
    subject: 'engine',
    need: 'admin',
    input: z.strictObject({ entries: z.array(word).max(100_000).optional() }),
    output: shape<{ erased: number }>(),
  }),
}
