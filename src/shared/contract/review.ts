import { z } from 'zod'
import type { Check } from '../session'
import { nothing, repoRef, sessionRef } from './fields'
import { operation, shape } from './operation'

export interface QueueEntry {
  id: string
  name: string
  /** How many open tasks wait for its task, and how many sessions are stacked on its branch. */
  unblocks: number
  conflictsWithBase: boolean
}

export interface CheckResult extends Check {
  session: string
  /** The end of what the check printed. */
  output: string
}

const one = z.strictObject({ session: sessionRef })

export const reviewOperations = {
  'review.queue': operation({
    description: 'List the finished sessions that await a decision. What is green and unblocks most comes first.',
    subject: 'engine',
    need: 'read',
    input: z.strictObject({ repo: repoRef.optional() }),
    output: shape<QueueEntry[]>(),
  }),
  'review.words': operation({
    description: 'What a session was first asked, and the whole of its last reply.',
    subject: 'session',
    need: 'inspect',
    input: one,
    output: shape<{ prompt: string | null; reply: string | null }>(),
  }),
  'session.epics': operation({
    description: "By a session's id, the title of the epic that its task is part of.",
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<Record<string, { slug: string; title: string }>>(),
  }),
  'check.run': operation({
    description: "Run the project's check on a copy of a session's files, uncommitted edits included.",
    subject: 'session',
    need: 'manage',
    input: one,
    output: shape<CheckResult>(),
    stream: shape<string>(),
  }),
  'check.cancel': operation({
    description: "End the check of a session's files.",
    subject: 'session',
    need: 'manage',
    input: one,
    output: shape<null>(),
  }),
  'check.output': operation({
    description: "Stream what the check of a session's files prints, or the end of what it printed.",
    subject: 'session',
    need: 'inspect',
    input: one,
    output: shape<null>(),
    stream: shape<string>(),
  }),
}
