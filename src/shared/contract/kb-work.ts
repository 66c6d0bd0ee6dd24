import { z } from 'zod'
import { PERMISSIONS } from '../session'
import { nothing, word } from './fields'
import { inProject, slug } from './kb'
import { operation, shape } from './operation'

export interface ContextBundle {
  /** Markdown. It ends by saying what was left out. */
  text: string
  /** An estimate that errs on the high side. */
  tokens: number
  included: string[]
  omitted: string[]
}

/** Where a task's pull request stands. */
export type PullRequestStage =
  | 'checks running'
  | 'fixing'
  | 'waiting for review'
  | 'waiting for Merge'
  | 'needs you'
  | 'merged'
  | 'closed'

export interface DispatchedTask {
  slug: string
  sessionName: string | null
  state: 'working' | 'review' | 'completed' | 'failed'
  reason: string | null
  pullRequest?: { number: number; url: string; stage: PullRequestStage }
}

/** One project's run through its ready queue. */
export interface TaskDispatch {
  projectId: string
  max: number
  state: 'running' | 'finished' | 'stopped'
  /** How it finishes each task, and which tasks it takes. */
  options: { land: boolean; pr: boolean; parent: string | null; tag: string | null; on?: string[] }
  /** Why it starts no task for now. It tries again by itself. */
  problem?: string
  tasks: DispatchedTask[]
}

export type KbWorkChange = { type: 'dispatch:changed'; dispatch: TaskDispatch }

export const kbWorkOperations = {
  'kb.context': operation({
    description: "Read first: the project's rules, context and active tasks, or one task with its neighbours.",
    subject: 'project',
    need: 'read',
    tool: 'kb_context',
    input: inProject.extend({
      task: slug.optional(),
      codeRefs: z.boolean().default(false).describe('Resolve [[code:…]] links to symbols'),
      smartCode: z.boolean().default(false).describe('Add their callers and callees'),
      compact: z.boolean().default(false),
      tokenBudget: z.int().min(100).max(1_000_000).default(8000),
    }),
    output: shape<ContextBundle>(),
  }),
  'dispatch.start': operation({
    description:
      'Start a session for each ready task, `max` at a time, until none is left. It goes on with no client. One that is running keeps the options that are not given.',
    subject: 'project',
    need: 'manage',
    input: inProject.extend({
      max: z.int().min(1).max(50).optional().describe('Default: 3'),
      land: z.boolean().optional().describe('Commit and land each task as it finishes'),
      pr: z.boolean().optional().describe('Publish each task as a pull request and follow it. It never merges'),
      parent: slug.nullable().optional().describe('Only the tasks under this document, at any depth'),
      tag: word.nullable().optional().describe('Only the tasks with this tag'),
      on: z
        .array(word)
        .max(100)
        .optional()
        .describe('The machines to spread the tasks over, or auto. Default: this one'),
      agent: word.optional(),
      model: word.optional(),
      permissions: z.enum(PERMISSIONS).optional(),
    }),
    output: shape<TaskDispatch>(),
  }),
  'dispatch.stop': operation({
    description: 'Hand out no more tasks. Sessions that have one carry on.',
    subject: 'project',
    need: 'manage',
    input: inProject,
    output: shape<TaskDispatch>(),
  }),
  'dispatch.list': operation({
    description: "Each project's latest dispatch.",
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<TaskDispatch[]>(),
  }),
}
