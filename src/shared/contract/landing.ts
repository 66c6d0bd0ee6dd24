import { z } from 'zod'
import type { Landing } from '../session'
import { repoRef, sessionRef, text } from './fields'
import { operation, shape } from './operation'

export interface Conflict {
  session: string
  /** The other session's name, or the base's. */
  with: string
  isBase: boolean
  files: string[]
}

export type LandResult = Landing & { session: string }

export const landingOperations = {
  'conflict.list': operation({
    description: 'Which sessions would really conflict with each other or with their base, uncommitted edits included.',
    access: 'anyone',
    tool: 'get_conflicts',
    input: z.strictObject({ repo: repoRef.optional(), session: sessionRef.optional().describe('Only its conflicts') }),
    output: shape<Conflict[]>(),
  }),
  'conflict.tell': operation({
    description: 'Send a session its conflicts as a message.',
    access: 'people',
    input: z.strictObject({ session: sessionRef }),
    output: shape<null>(),
  }),
  'session.land': operation({
    description:
      'Merge sessions into their base in turn, each only if the check passes on the result. Nothing is pushed.',
    access: 'people',
    input: z.strictObject({
      sessions: z.array(sessionRef).min(1).max(200),
      commit: z.boolean().default(false).describe('Commit outstanding edits first'),
      message: text(10_000).optional().describe('For that commit'),
    }),
    output: shape<LandResult[]>(),
    stream: shape<LandResult>(),
  }),
}
