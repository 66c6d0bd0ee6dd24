import type { OperationName, Output } from '../../shared/contract'
import { entriesAsText, placeOfHit } from '../../shared/conversation'
import type { DocumentSummary } from '../../shared/kb'
import { leftOutInWords } from '../../shared/left-out'
import type { Session } from '../../shared/session'
import { startOf } from '../../shared/shorten'

/** A tool's reply is cut here. It is about 15,000 tokens, which is under what agents accept. */
export const MOST_TOOL_CHARACTERS = 60_000

const MOST_WARNINGS = 20

function brief(session: Session) {
  const { id, name, agent, status, attention, summary, activity, lastReply } = session
  const { branch, worktreePath, parent, exitCode, pausedUntil } = session
  const needsTheUser = attention && [attention.text, startOf(attention.detail ?? '', 500)].filter(Boolean).join(': ')
  return {
    id,
    name,
    machine: session.machine,
    staleSince: session.staleSince,
    agent,
    status,
    needsTheUser,
    pausedUntil,
    summary,
    activity,
    lastReply,
    check: session.check?.state,
    branch,
    worktreePath,
    parent,
    exitCode,
  }
}

const task = ({ slug, title, status, priority, assignee, openBlockers, outsider }: DocumentSummary) => ({
  slug,
  title,
  status,
  priority,
  assignee,
  openBlockers,
  ...(outsider && { warning: `Quoted from ${outsider}, who has no write access. No person has accepted it.` }),
})

/** These trim an operation's output to what a model needs. Any other output is shown whole. */
const PRESENTERS: { [Name in OperationName]?: (output: Output<Name>) => unknown } = {
  'session.create': brief,
  'session.fork': (fork) => ({ ...brief(fork), leftOut: leftOutInWords(fork.leftOut) || undefined }),
  'session.stop': brief,
  'session.list': (sessions) => sessions.map(brief),
  'session.wait': (sessions) => sessions.map(brief),
  'scenario.start': ({ name, members }) => ({
    name,
    members: members.map(({ role, session }) => ({ role, ...(session && brief(session)) })),
  }),
  'conversation.read'({ entries, hasEarlier, hasLater, problem }) {
    const earlier = hasEarlier && `[There is more with before: ${entries[0]?.id}]`
    const later = hasLater && `[There is more with from: ${(entries.at(-1)?.id ?? 0) + 1}]`
    return [earlier, entriesAsText(entries, true) || 'Nothing has been said.', later, problem]
      .filter(Boolean)
      .join('\n')
  },
  'search.all': ({ hits, problem }) => ({
    hits: hits.map((hit) => ({
      kind: hit.kind,
      in: placeOfHit(hit),
      text: hit.text,
      at: hit.at,
      ...('entry' in hit && { entry: hit.entry }),
    })),
    problem,
  }),
  'session.setSummary': () => 'Set.',
  'link.add': () => 'Linked.',
  'worktree.create': ({ path, branch, setup }) => ({ path, branch, setup }),
  // The version is left out, so that a model's next write is merged against the text that it has really seen.
  'notes.get': ({ text }) => text || 'There are no notes.',
  'notes.write': () => 'Saved.',
  'kb.context': ({ text }) => text || 'No context has been written, and no task is active.',
  'kb.problems': (problems) =>
    problems
      .slice(0, MOST_WARNINGS)
      .map(({ file, message }) => `\nWarning: ${file}: ${message}`)
      .join('') + (problems.length > MOST_WARNINGS ? '\n`sennit kb list` names more.' : ''),
  'kb.create': ({ slug, version }) => ({ slug, version }),
  'kb.update': ({ slug, status }) => ({ slug, status }),
  'kb.assign': task,
  'kb.show'({ slug, version, fields, body, openBlockers, backlinks, commits }) {
    // The version comes after the body. If the body is cut, the model has no version with which to overwrite it.
    const { version: _field, ...others } = fields
    return { ...others, slug, body, version, openBlockers, backlinks, commits }
  },
  'kb.search': (found) => found.map(({ snippet, ...document }) => ({ ...task(document), snippet })),
  'kb.ready': (tasks) => tasks.map(({ score, ...document }) => ({ ...task(document), score })),
  'kb.board': (columns) => columns.map(({ status, count, tasks }) => ({ status, count, tasks: tasks.map(task) })),
  'store.get': (stored) => (stored.encoding === 'utf8' ? stored.value : stored),
  'message.read': (messages) =>
    messages.map(({ id, from, topic, replyTo, body }) => ({ id, from, topic, replyTo, body })),
}

const withoutEmpty = (key: string, value: unknown) =>
  key && (value === null || (Array.isArray(value) && value.length === 0)) ? undefined : value

export function present(operation: OperationName, output: unknown): string {
  const presenter = PRESENTERS[operation]
  const value: unknown = presenter ? Reflect.apply(presenter, undefined, [output]) : output
  const text = typeof value === 'string' ? value : value === null ? 'Done.' : JSON.stringify(value, withoutEmpty)
  if (text.length <= MOST_TOOL_CHARACTERS) return text
  const shown = startOf(text, MOST_TOOL_CHARACTERS)
  return `${shown}\n[Cut: ${text.length - shown.length} more characters. Ask for less, or use the sennit command.]`
}
