import type { Session } from '../../shared/session'
import type { HookFacts } from '../agents/agent'
import type { Caller, Place } from '../platform/handlers'
import type { CreateRequest } from './create/request'
import type { Choices } from './record'

export interface Hook {
  /** The session as it stands after the hook's facts. */
  session: Session
  facts: HookFacts
  payload: unknown
  /** Fires if the agent stops waiting for the reply. */
  signal: AbortSignal
}

declare module '../platform/events' {
  interface LocalEvents {
    /** An agent has called a hook. It comes before any participant is asked for the reply. */
    'session:hook': Hook
    /** Sennit has given a session this prompt, by typing it or at a launch. */
    'session:prompted': { id: string; text: string }
    /** The session `by` has begun to wait for these. `ended` resolves to those whose results it was given. */
    'sessions:awaited': { by: string; ids: string[]; status: Session['status'] | undefined; ended: Promise<Session[]> }
    /** Something that the user should be told, and that no card shows. */
    'notice:user': string
  }
}

/** What the messages feature lends to the handlers of sessions, for telling an agent what a person has done. */
export interface Notifier {
  notify(session: string, body: string, options: { quiet: boolean }): void
}

/** What is settled about a new session on its project's machine, wherever it is to run. */
export type Outline = Pick<Choices, 'name' | 'repo' | 'task' | 'prompt' | 'origin' | 'summary'>

/** The points at which other features take part in a session. Each adds its own functions as it starts. */
export interface Participants {
  /** Paragraphs of what an agent is told about itself at each launch. */
  briefings: ((session: Session) => Promise<string | null> | string | null)[]
  /** Steps that the agent has to wait for, whatever the reply to its hook will be. */
  beforeHookReply: ((hook: Hook) => Promise<void>)[]
  /** Each answers its own kind of hook and returns undefined for the others, so their order does not matter. */
  hookReplies: ((hook: Hook) => Promise<object | undefined> | object | undefined)[]
  /** Each may fill in a request for a session from what it names, such as an issue, before anything is chosen. */
  lookUps: ((request: CreateRequest, place: Place, caller: Caller) => Promise<Partial<CreateRequest> | undefined>)[]
  /** Steps before a session is made. Each may change what was chosen, and is undone if the session cannot be made. */
  beforeStart: ((
    choices: Outline,
    caller: Caller,
  ) => Promise<{ changes: Partial<Outline>; undo(): Promise<unknown> } | undefined>)[]
  /** Steps before the first prompt of an agent that calls no hooks, unless its worktree is new. */
  beforePrompt: ((session: Session) => Promise<void>)[]
  /** Each may word the first prompt of an agent that takes over a session's work. `instruction` is to end it. */
  handovers: ((from: Session, instruction: string | undefined) => Promise<string | undefined>)[]
  /** Each may give what an agent with no scrollback said before this screen, in at most so many lines. */
  earlierOutput: ((session: Session, screen: string, lines: number) => Promise<string>)[]
  /** A session is not put to sleep while one of these returns true, as it does for a queued message. */
  keepsAwake: ((session: Session) => boolean)[]
  /** `session.wait` awaits these. Each returns a promise while it may be about to wake a resting session. */
  mayGiveWork: ((id: string) => Promise<void> | undefined)[]
}

export function noParticipants(): Participants {
  return {
    briefings: [],
    beforeHookReply: [],
    hookReplies: [],
    lookUps: [],
    beforeStart: [],
    beforePrompt: [],
    handovers: [],
    earlierOutput: [],
    keepsAwake: [],
    mayGiveWork: [],
  }
}
