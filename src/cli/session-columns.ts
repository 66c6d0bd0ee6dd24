import { basename } from 'node:path'
import type { Session } from '../shared/session'

/** The most pressing thing known about a session. */
function headline({ attention, summary, activity, lastReply, prompt }: Session): string | null {
  return attention ? `${attention.kind}: ${attention.text}` : (summary ?? activity ?? lastReply ?? prompt)
}

export const SESSION_COLUMNS = {
  NAME: ({ name }) => name,
  STATUS: ({ status, asleep }) => (asleep ? `${status}, asleep` : status),
  AGENT: ({ agent }) => agent,
  REPO: ({ repo }) => repo && basename(repo),
  BRANCH: ({ branch }) => branch,
  SUMMARY: headline,
} satisfies Record<string, (session: Session) => string | null>
