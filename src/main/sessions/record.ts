import { join } from 'node:path'
import { closingQuestionOf } from '../../shared/closing-question'
import type { Attachment } from '../../shared/attachments'
import type { Luggage } from '../../shared/contract/peers'
import { isBusy, type Attention, type Session } from '../../shared/session'
import { requestOf, type AgentRequest } from '../agents/tool-call'
import { fingerprint } from '../platform/paths'
import type { StatusReport } from '../terminals/terminals'

/** One process of a session. The record stores it as `run`, and each launch makes a new one. */
export interface SessionProcess {
  id: string
  /** The number of the last status report that has been applied. */
  reportSeq: number
  /** The program reports its state, so its output says nothing about it. */
  reports: boolean
  /** The program has shown its prompt, so what is typed reaches it. */
  ready: boolean
  /** The program was given input that it has not yet started on. */
  inputPending: boolean
  /** The program has begun a turn and not ended it. */
  inTurn: boolean
  /** A hook said that a prompt began the turn. A slash command also works for a moment and goes idle. */
  isAnswering: boolean
  /** It has given the reply of its turn, so all that may still be running is what it left in the background. */
  hasReplied?: boolean
  /** Its state was last worked out from its hooks and its screen, for want of a report. */
  isInferred?: boolean
  /** A request for permission has left its screen, and there has been no sign of work since. */
  mayBeDenied?: boolean
  /** Its last report was that its login has expired. */
  isSignedOut?: boolean
  /** Its turn has failed with these words. It shows as running until its transcript has said whether that will pass. */
  failure?: string
  /** The report of the dialog on screen. */
  dialog: StatusReport | null
  /** What hooks said it asks and nobody has answered, oldest first. */
  requests: AgentRequest[]
  /** A question that it asked during this turn without waiting for the answer. */
  openQuestion?: AgentRequest['need']
  /** How many times it has needed a person. The count gives each of those needs its id. */
  needs: number
  /** Sennit is ending it, so its exit is no crash. */
  stopping: boolean
  /** It only asks whether the user trusts the folders of sessions without a repository, and then ends. */
  asksTrust?: boolean
}

export interface PullRequestNeed {
  need: Attention
  isDismissed: boolean
}

/** An id that the user has dismissed stays dismissed. */
export const nextPullRequestNeed = (before: PullRequestNeed | undefined, need: Attention | null) =>
  need && { pullRequestNeed: { need, isDismissed: before?.isDismissed === true && before.need.id === need.id } }

/** A session as stored: what clients see, and what only the engine may. */
export interface SessionRecord extends Session {
  inner: {
    token: string
    /** The session's process, or null while it has none. */
    run: SessionProcess | null
    /** The agent's own conversation. It has `started` once there is something in it to resume. */
    conversation: { id: string; transcript: string | null; started: boolean }
    /** For a fork, the conversation of which its own starts as a copy. One that was carried here lists any `earlier` transcripts. */
    forkedConversation: { id: string; transcript: string | null; earlier?: string[] } | null
    /** The session was allowed to work in the main checkout beside others. */
    allowsConcurrent: boolean
    /** What a person gave for the agent's program. It may hold a key, so no client sees it. */
    args?: string[]
    pause?: NonNullable<Session['pause']> & { until: string }
    /** How many turns in a row have ended in a pause. */
    pauses?: number
    /** The id of the last failure that was read from its transcript. */
    lastFailure?: string
    /** Its worktree was made for it, so nobody had edited anything there before its first prompt. */
    hasNewWorktree?: boolean
    /** The prompt that it is launched with, until the agent has taken it in. */
    unsentPrompt: string | null
    fullReply: string | null
    /** More of its first prompt, if `prompt` has only the start. */
    longPrompt?: string
    /** Its latest status report that showed work being done, by which Sennit knows that what it typed was read. */
    lastWorkReport?: { run: string; seq: number }
    /** It is kept apart from `attention`, so that the status rules deal only with what the agent itself needs. */
    pullRequestNeed?: PullRequestNeed
  }
}

/** Where its agent and its shell tabs start. */
export const startFolderOf = ({ worktreePath, dir = '' }: Pick<Session, 'worktreePath' | 'dir'>) =>
  join(worktreePath, dir)

/** An agent that was held to planning has finished its turn, so its reply is the plan. */
function planToApprove({
  permissions,
  finished,
  isShell,
  mirrorOf,
  worktreePath,
  inner,
}: SessionRecord): Attention | null {
  if (permissions !== 'plan' || !finished || isShell || mirrorOf || !inner.fullReply) return null
  const { need } = requestOf({ kind: 'plan', plan: inner.fullReply }, worktreePath)
  return { ...need, id: `plan-${fingerprint(`${inner.lastWorkReport?.seq} ${need.detail}`)}` }
}

/** A plan, a pause and what its pull request needs show only while the agent is at rest and needs nothing itself. */
export function publicPart(record: SessionRecord): Session {
  const { inner, ...session } = record
  const { pullRequestNeed } = inner
  const isAtRest = !isBusy(session) && !session.attention
  const { until: pausedUntil = null, ...pause } = (isAtRest && inner.pause) || {}
  const ofPullRequest = pullRequestNeed?.isDismissed ? null : pullRequestNeed?.need
  const attention = isAtRest ? (planToApprove(record) ?? ofPullRequest ?? null) : session.attention
  // A record that version 0.1.0 stored has none of these.
  const added = {
    machine: null,
    behind: session.behind ?? null,
    check: session.check ?? null,
    effort: session.effort ?? null,
  }
  const closingQuestion = session.finished && closingQuestionOf(inner.fullReply ?? '')
  const result = { unread: session.finished && session.unread !== false, ...(closingQuestion && { closingQuestion }) }
  return { ...session, ...added, ...result, attention, pausedUntil, ...('kind' in pause && { pause }) }
}

type ChosenAgent = Pick<Session, 'agent' | 'isShell' | 'model' | 'effort' | 'permissions'>
type ChosenPlace = Pick<Session, 'repo' | 'parent' | 'mirrorOf' | 'forkOf'>

/** What has been settled about a session before it is made. Here `prompt` is the whole text, and no excerpt. */
export type Choices = ChosenAgent &
  ChosenPlace &
  Pick<Session, 'name' | 'prompt' | 'task' | 'origin'> &
  Partial<Pick<Session, 'summary' | 'dir' | 'rivalry'>> &
  Pick<SessionRecord['inner'], 'forkedConversation' | 'allowsConcurrent' | 'args'> & {
    /** The first prompt of a fork that another agent takes over. It holds `prompt`. */
    handover?: string
    attach?: Attachment[]
    /** For the copy of a session that is moving here, what it keeps of the original. */
    luggage?: Pick<Luggage, 'kept' | 'inner'>
  }
