import { z } from 'zod'
import type { LeftOut } from '../left-out'
import { PERMISSIONS, STATUSES, type Session, type Tab } from '../session'
import type { AgentInfo } from '../settings'
import {
  argument,
  attachments,
  machineRef,
  name,
  nothing,
  path,
  prompt,
  repoRef,
  sessionRef,
  text,
  word,
  worktreeRef,
} from './fields'
import { operation, shape } from './operation'

const one = z.strictObject({ session: sessionRef })
const onGitHub = z.union([z.int().min(1).max(1e9), word])
const agentChoices = {
  model: word.optional(),
  effort: word.optional().describe('How hard the model thinks, such as low or high'),
  permissions: z.enum(PERMISSIONS).optional(),
}
const several = z.array(sessionRef).min(1).max(1000)

/** `warnings` say what failed in its worktrees without keeping it from starting. */
export type StartedSession = Session & { warnings?: string[] }

export const sessionOperations = {
  'session.create': operation({
    description: 'Start an agent. Unless told otherwise, it gets a new worktree on a new branch.',
    subject: 'place',
    need: 'start',
    tool: 'create_session',
    input: z.strictObject({
      name: name.optional().describe('Default: made from the prompt'),
      repo: repoRef.optional().describe("Default: the calling session's"),
      prompt: prompt.optional(),
      attach: attachments.optional().describe('Files that go with the prompt'),
      dir: path.optional().describe('The folder of the repository in which the agent starts'),
      agent: word.optional(),
      ...agentChoices,
      args: z.array(argument(10_000)).max(100).optional().describe("For the agent's program. Only for a person"),
      continue: word.optional().describe('Carry on this conversation from outside Sennit. Only for a person'),
      base: word.optional().describe('The branch or commit to start from'),
      branch: word.optional().describe('The branch to work on, made if it does not exist'),
      worktree: worktreeRef.optional().describe('Join this worktree: its path, its branch or a session in it'),
      task: word.optional().describe('Claim this task of the knowledge base, and start on it'),
      issue: onGitHub.optional().describe('Start on this GitHub issue: its number or URL'),
      pr: onGitHub.optional().describe("Work on this pull request's branch. Only for a person"),
      inPlace: z.boolean().optional().describe('Work in the main checkout itself'),
      allowConcurrent: z.boolean().optional().describe('Share the main checkout with another live session'),
      noRepo: z.boolean().optional().describe('Work in a scratch folder'),
      mirror: sessionRef.optional().describe("See this session's live worktree, read-only"),
      on: word.optional().describe('The machine to run on, or auto for the one with most room. Default: your own'),
    }),
    output: shape<StartedSession>(),
  }),
  'session.fork': operation({
    description: "Start a new worktree with a session's commits, uncommitted files and, where possible, conversation.",
    subject: 'session',
    need: 'branch',
    tool: 'fork_session',
    input: one.extend({
      name: name.optional(),
      prompt: prompt.optional(),
      agent: word.optional().describe('Hand the copy to another agent'),
    }),
    output: shape<StartedSession & { keptConversation: boolean; leftOut: LeftOut[] }>(),
  }),
  'session.switch': operation({
    description: 'Hand a session to another agent, which is told what has been said and done.',
    subject: 'session',
    need: 'manage',
    input: one.extend({
      agent: word,
      ...agentChoices,
      prompt: prompt.optional().describe('What it is to do next'),
    }),
    output: shape<StartedSession>(),
  }),
  'pause.end': operation({
    description: 'Continue paused sessions now, or with `cancel` keep them from continuing by themselves.',
    subject: 'sessions',
    need: 'control',
    input: z.strictObject({ sessions: several, cancel: z.boolean().default(false) }),
    output: shape<Session[]>(),
  }),
  'session.list': operation({
    description: 'List sessions, oldest first.',
    subject: 'engine',
    need: 'read',
    tool: 'get_sessions',
    input: z.strictObject({ repo: repoRef.optional(), status: z.enum(STATUSES).optional() }),
    output: shape<Session[]>(),
  }),
  'session.get': operation({
    description: 'Show one session.',
    subject: 'session',
    need: 'read',
    input: one,
    output: shape<Session>(),
  }),
  'session.logs': operation({
    description: "Read the end of a session's terminal as text, with what a full-screen agent said before it.",
    subject: 'session',
    need: 'read',
    tool: 'read_terminal',
    input: one.extend({
      lines: z.int().min(1).max(100_000).default(300),
      raw: z.boolean().default(false).describe('Keep escape sequences'),
      tab: z.enum(['agent', 'setup', 'run']).optional().describe('Default: the set-up until that has finished'),
      follow: z.boolean().default(false).describe('Stream what follows too, until the process ends. Not over MCP'),
    }),
    output: shape<string>(),
    stream: shape<string | { missedBytes: number }>(),
  }),
  'session.type': operation({
    description: 'Type into a session and submit, or with `submit` off send raw keys.',
    subject: 'session',
    need: 'control',
    input: one.extend({ text: text(1_000_000), submit: z.boolean().default(true) }),
    output: shape<Session>(),
  }),
  'session.attach': operation({
    description: "Keep files for a session's agent to read, and return their paths.",
    subject: 'session',
    need: 'manage',
    input: one.extend({ files: attachments }),
    output: shape<string[]>(),
  }),
  'session.markRead': operation({
    description: "Note that a person has looked at a session's result.",
    subject: 'session',
    need: 'manage',
    input: one,
    output: shape<null>(),
  }),
  'session.setSummary': operation({
    description: "Set the one-line summary on a session's card. Empty text removes it.",
    subject: 'session',
    need: 'control',
    tool: 'set_status',
    input: z.strictObject({ session: sessionRef.optional().describe('Default: the caller'), text: text(1000) }),
    output: shape<Session>(),
  }),
  'session.wait': operation({
    description:
      'Wait until no named session is running, or until they have a given status. Returns their last replies.',
    subject: 'sessions',
    need: 'read',
    tool: 'wait_for_sessions',
    waits: true,
    input: z.strictObject({
      sessions: several.optional().describe('Default: your children'),
      status: z.enum(STATUSES).optional(),
      any: z.boolean().default(false).describe('One is enough'),
    }),
    /** The sessions that got there, each with the whole of its last reply. */
    output: shape<Session[]>(),
  }),
  'session.stop': operation({
    description: 'End a session and every process it started. Its worktree stays.',
    subject: 'session',
    need: 'control',
    tool: 'stop_session',
    input: one,
    output: shape<Session>(),
  }),
  'session.resume': operation({
    description: 'Continue the same conversation in the same folder.',
    subject: 'session',
    need: 'control',
    input: one,
    output: shape<Session>(),
  }),
  'session.startWarnings': operation({
    description: "Wait until a session's agent has started, and say what it had to start without.",
    subject: 'session',
    need: 'control',
    input: one,
    output: shape<string[]>(),
  }),
  'session.resumeInterrupted': operation({
    description: 'Resume every session that a reboot or the end of the engine cut off.',
    subject: 'engine',
    need: 'manage',
    input: nothing,
    output: shape<{ resumed: Session[]; failed: { name: string; reason: string }[] }>(),
  }),
  'session.rename': operation({
    description: 'Rename a session. Its branch and folder keep their names.',
    subject: 'session',
    need: 'control',
    input: one.extend({ name }),
    output: shape<Session>(),
  }),
  'session.clear': operation({
    description: 'Move finished or failed sessions to Idle.',
    subject: 'sessions',
    need: 'control',
    input: z.strictObject({ sessions: several }),
    output: shape<Session[]>(),
  }),
  'tab.open': operation({
    description: "Open a shell in a session's worktree, or start its project's `run` command there.",
    subject: 'session',
    need: 'admin',
    input: one.extend({ kind: z.enum(['shell', 'run']).default('shell') }),
    output: shape<Tab>(),
  }),
  'tab.close': operation({
    description: 'Close a tab and end what runs in it.',
    subject: 'session',
    need: 'admin',
    input: one.extend({ terminal: word }),
    output: shape<null>(),
  }),
  'agent.list': operation({
    description: 'List the built-in and configured agents, and whether each is installed.',
    subject: 'engine',
    need: 'read',
    input: z.strictObject({ on: machineRef.optional() }),
    output: shape<AgentInfo[]>(),
  }),
}
