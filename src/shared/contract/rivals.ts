import { z } from 'zod'
import type { Session } from '../session'
import type { Spending } from '../usage'
import { prompt, repoRef, word } from './fields'
import { operation, shape } from './operation'
import { sessionOperations, type StartedSession } from './sessions'

const MOST_RIVALS = 10

export interface Rival extends Session, Spending {
  changes: { files: number; added: number; removed: number }
  /** Changes whenever its files do. */
  tree: string | null
}

/** `lastReply` is whole in each of these. The judge's is its verdict. */
export interface Comparison {
  name: string
  rivals: Rival[]
  judge: Session | null
}

const named = z.strictObject({ rivals: word.describe('The name that they share, or one of them') })
const shared = { name: true, attach: true, dir: true, base: true, on: true } as const
const ofAgent = { model: true, effort: true, permissions: true, args: true } as const

export const rivalOperations = {
  'rivals.start': operation({
    description: 'Give one prompt to several agents, or several times to one, each in a worktree on the same commit.',
    subject: 'project',
    need: 'manage',
    input: sessionOperations['session.create'].input
      .pick({ ...shared, ...ofAgent })
      .extend({
        repo: repoRef.optional(),
        prompt: prompt.regex(/\S/, 'Rivals need a prompt.'),
        agents: z.array(word).min(1).max(MOST_RIVALS).optional(),
        attempts: z.int().min(1).max(MOST_RIVALS).default(1).describe('For each agent'),
      })
      .refine(({ agents, attempts }) => (agents?.length ?? 1) * attempts <= MOST_RIVALS, {
        error: `There may be ${MOST_RIVALS} rivals at most.`,
      }),
    output: shape<StartedSession[]>(),
  }),
  'rivals.compare': operation({
    description: 'Show rivals side by side, with the verdict of their judge.',
    subject: 'engine',
    need: 'inspect',
    input: named,
    output: shape<Comparison>(),
  }),
  'rivals.judge': operation({
    description: "Start an agent that is given the rivals' replies, checks and diffs, and says which did best.",
    subject: 'engine',
    need: 'manage',
    input: named.extend({ agent: word.optional() }),
    output: shape<Session>(),
  }),
}
