import { basename } from 'node:path'
import { headlineOf } from '../shared/headline'
import { stateOf, type Session } from '../shared/session'

export const SESSION_COLUMNS = {
  NAME: ({ name }) => name,
  STATUS: (session) => (session.asleep && !session.pausedUntil ? `${session.status}, asleep` : stateOf(session)),
  AGENT: ({ agent }) => agent,
  REPO: ({ repo }) => repo && basename(repo),
  BRANCH: ({ branch }) => branch,
  SUMMARY: (session) => (session.attention ? `${session.attention.kind}: ${headlineOf(session)}` : headlineOf(session)),
} satisfies Record<string, (session: Session) => string | null>
