import type { Attention } from '../../shared/session'
import type { HookFacts } from '../agents/agent'
import type { StatusReport } from '../terminals/terminals'
import { excerpt, type Run, type SessionRecord } from './record'
import { needOfDialog, unanswered, withRequest } from './status-of-dialogs'

/** Everything that can tell Sennit what a live session is doing. */
export type Signal =
  | { type: 'report'; report: StatusReport; alwaysReports: boolean }
  | { type: 'hook'; facts: HookFacts }
  /** Whether a program that reports nothing is printing. */
  | { type: 'output'; printing: boolean }
  /** It is stuck before its prompt, at a dialog such as "Trust this folder?". */
  | { type: 'start-up-dialog' }
  | { type: 'typed' }
  /** Input started no turn, as with a slash command. */
  | { type: 'input-ignored' }

type Live = SessionRecord & { inner: { run: Run } }

export function isLive(session: SessionRecord): session is Live {
  return session.inner.run !== null
}

function withInner(session: Live, inner: Partial<Omit<Live['inner'], 'run'>>, run: Partial<Run> = {}): Live {
  return { ...session, inner: { ...session.inner, ...inner, run: { ...session.inner.run, ...run } } }
}

const withRun = (session: Live, run: Partial<Run>) => withInner(session, {}, run)

function withReply(session: Live, reply: string | null): Live {
  return withInner({ ...session, lastReply: excerpt(reply) }, { fullReply: reply })
}

function withNeed(session: Live, need: Omit<Attention, 'id'>): Live {
  const { id, needs } = session.inner.run
  return withRun({ ...session, attention: { ...need, id: `${id}-${needs + 1}` } }, { needs: needs + 1 })
}

function atRest(session: Live): Live {
  return { ...session, status: session.finished ? 'done' : 'idle' }
}

function working(session: Live, message: string | null, hasHooks: boolean): Live {
  const { inTurn, inputPending } = session.inner.run
  let next = inTurn && !inputPending ? session : { ...session, activity: null }
  // Hooks race with reports, so where there are hooks they alone forget a reply, and their activity stands.
  if (next !== session && !hasHooks) next = withReply(next, null)
  const activity = hasHooks ? (next.activity ?? excerpt(message)) : (excerpt(message) ?? next.activity)
  const running: Live = { ...next, status: 'running', attention: null, finished: false, activity }
  return withRun(running, { inputPending: false, inTurn: true })
}

function blocked(session: Live, dialog: StatusReport, hasHooks: boolean): Live {
  const { run } = session.inner
  const isRepeat = run.dialog?.kind === dialog.kind && run.dialog.message === dialog.message
  if (isRepeat && session.status === 'waiting') return session
  // A dialog that asks nothing of the agent's work can also open between turns, and leaves the last result alone.
  const next = dialog.kind === null && !run.inputPending ? session : working(session, null, hasHooks)
  const requests = unanswered(run)
  return withRun({ ...withNeed(next, needOfDialog(dialog, requests)), status: 'waiting' }, { dialog, requests })
}

function idle(session: Live, message: string | null): Live {
  const { inputPending, inTurn } = session.inner.run
  // An agent launched with a prompt says it is idle just before it starts on it.
  if (inputPending) return { ...session, status: 'running', attention: null }
  if (session.status === 'idle' || session.status === 'done') return session
  const why = session.attention?.kind === 'permission' ? 'Denied' : 'Interrupted'
  return atRest({ ...session, attention: null, activity: message ?? (inTurn ? why : null) })
}

function afterState(session: Live, report: StatusReport, hasHooks: boolean): Live {
  const settled = withRun(session, { inputPending: false })
  switch (report.state) {
    case 'working':
      return working(session, report.message, hasHooks)
    case 'blocked':
      return blocked(session, report, hasHooks)
    case 'done': {
      const done = withReply(settled, session.inner.fullReply ?? report.message)
      return { ...done, status: 'done', attention: null, finished: true, activity: null }
    }
    case 'error': {
      const failed: Live = { ...settled, status: 'idle', finished: false, activity: null }
      if (session.attention?.kind === 'error') return failed
      return withNeed(failed, { kind: 'error', text: report.message ?? 'The turn ended with an error' })
    }
    case 'idle':
      return idle(session, report.message)
    case 'clear':
      return atRest({ ...settled, attention: session.status === 'waiting' ? null : session.attention })
  }
}

function afterReport(session: Live, report: StatusReport, alwaysReports: boolean): Live {
  const next = withRun(afterState(session, report, alwaysReports), {
    reportSeq: report.seq,
    ready: true,
    // After `clear`, a shell in which an agent was run is a plain program again.
    reports: alwaysReports || report.state !== 'clear',
  })
  if (report.state === 'blocked') return next
  if (report.state === 'working') return withRun(next, { dialog: null, requests: unanswered(session.inner.run) })
  return withRun(next, { dialog: null, requests: [], inTurn: false })
}

function afterHook(session: Live, facts: HookFacts): Live {
  const started = facts.prompted ?? session.inner.conversation.started
  let next = withInner(session, {
    conversation: { ...session.inner.conversation, ...facts.conversation, started },
    unsentPrompt: started ? null : session.inner.unsentPrompt,
  })
  // The end of a tool that Esc cut short can come after the turn's, and must not replace "Interrupted".
  const isBusy = session.status === 'running' || session.status === 'waiting'
  if (facts.activity !== undefined && isBusy) next = { ...next, activity: excerpt(facts.activity) }
  if (facts.reply !== undefined) next = withReply(next, facts.reply)
  if (facts.request) {
    next = withRun(next, { requests: withRequest(next.inner.run.requests, facts.request) })
    const { dialog, requests } = next.inner.run
    // The hook and the report race. If the report won, this may be the detail of the need it raised.
    if (dialog && next.attention)
      next = { ...next, attention: { ...needOfDialog(dialog, requests), id: next.attention.id } }
  }
  if (facts.error !== undefined) {
    const need = { kind: 'error', text: excerpt(facts.error) ?? '' } as const
    next =
      next.attention?.kind === 'error'
        ? { ...next, attention: { ...need, id: next.attention.id } }
        : withNeed(next, need)
  }
  return next
}

/** The status rules. State comes from reports, or from output for a program that makes none; hooks add detail. */
export function advance(session: SessionRecord, signal: Signal): SessionRecord {
  if (!isLive(session)) return session
  const { run } = session.inner
  switch (signal.type) {
    case 'report':
      return signal.report.seq > run.reportSeq ? afterReport(session, signal.report, signal.alwaysReports) : session
    case 'hook':
      return afterHook(session, signal.facts)
    case 'output':
      if (run.reports) return session
      if (signal.printing) return withRun({ ...session, status: 'running' }, { inputPending: false, ready: true })
      return run.inputPending ? session : atRest(session)
    case 'start-up-dialog':
      if (session.status === 'waiting') return session
      return { ...withNeed(session, { kind: 'question', text: 'Waiting at a start-up prompt' }), status: 'waiting' }
    case 'typed': {
      const isQueued = run.reports && session.status === 'running' && !run.inputPending
      if (isQueued) return session
      return withRun({ ...session, status: 'running', attention: null, finished: false }, { inputPending: true })
    }
    case 'input-ignored':
      if (!run.inputPending || session.status !== 'running') return session
      return atRest(withRun(session, { inputPending: false }))
  }
}
