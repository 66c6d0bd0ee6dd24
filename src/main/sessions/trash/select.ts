import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { ValidInput } from '../../../shared/contract'
import { SennitError } from '../../../shared/errors'
import { columnOf, type Session } from '../../../shared/session'
import type { TerminalState } from '../../terminals/terminals'
import { publicPart } from '../record'
import type { SessionNeeds, Sessions } from '../sessions'

/** A reboot is not the session's own doing, and leaves only the log to say when it last printed. */
function lastActiveAt(session: Session, terminals: TerminalState[], logs: string): number {
  const ids = [session.id, ...session.tabs.map(({ terminal }) => terminal)]
  const own = terminals.filter(({ id }) => ids.includes(id))
  return Math.max(
    Date.parse(session.stopReason === 'interrupted' ? session.createdAt : session.changedAt),
    statSync(join(logs, session.id, 'output.log'), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    ...own.flatMap(({ lastInputAt, lastOutputAt }) => [lastInputAt ?? 0, lastOutputAt ?? 0]),
  )
}

export async function selectSessions(
  { sessions: { store }, projects, terminals, paths }: SessionNeeds & { sessions: Sessions },
  { sessions: named = [], repo, stopped, done, landed, staleMs }: ValidInput<'session.select'>,
) {
  if (named.length === 0 && !repo && !stopped && !done && !landed && !staleMs) {
    throw new SennitError('invalid-input', 'No session and no filter was given.', {
      hint: 'Name sessions, or choose them with --repo, --stopped, --done, --landed or --stale.',
    })
  }
  const path = repo && (await projects.locate(repo))
  const states = staleMs ? await terminals.list() : []
  const ids = new Set(named.map((reference) => store.get(reference).id))
  const pool = store.all().filter((each) => (ids.size === 0 || ids.has(each.id)) && (!path || each.repo === path))
  const sessions = pool
    .filter(({ status, stopReason }) => !stopped || (status === 'stopped' && stopReason !== 'interrupted'))
    .filter((session) => !done || columnOf(session) === 'done')
    .filter(({ landing }) => !landed || landing?.state === 'landed')
    .filter((session) => !staleMs || Date.now() - lastActiveAt(session, states, paths.terminalLogs) >= staleMs)
  const hint = 'An agent that has finished is done, not stopped: try --done. Sessions cut off by a reboot are spared.'
  return { sessions: sessions.map(publicPart), hint: sessions.length === 0 && stopped && !done ? hint : null }
}
