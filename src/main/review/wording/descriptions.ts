import { createHash } from 'node:crypto'
import type { Description } from '../../../shared/contract/descriptions'
import { SennitError } from '../../../shared/errors'
import { isBusy, type Session } from '../../../shared/session'
import { readFrontMatter } from '../../kb/front-matter'
import type { Knowledge } from '../../kb/knowledge'
import type { Handlers } from '../../platform/handlers'
import { createLifetime } from '../../platform/lifetime'
import type { Platform } from '../../platform/platform'
import { rememberedByKey } from '../../platform/remembered'
import type { Participants } from '../../sessions/participants'
import type { Sessions } from '../../sessions/sessions'
import { summariesOf } from '../../worktrees/bases/own-work'
import { isAncestor } from '../../worktrees/branches'
import { headLogOf } from '../../worktrees/head-log'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import { publicText } from './public-text'
import { messageOf, wordsFor, type Known } from './wording'

/** A description, with enough of the work as it then stood to tell whether that is still the work. */
interface Stored extends Description {
  session: string
  /** How far the session has come since the turn in which it was given. */
  turn: 'under-way' | 'ended' | 'past'
  tree: string
  forkPoint: string
  outline: string
  somePaths: string[]
}

const PATHS_KEPT = 50

/** The changed files and their sizes, which stay the same when the base is brought in. */
const outlineOf = ({ files }: Survey) => createHash('sha256').update(JSON.stringify(files)).digest('hex')

/** Last touches, by the agent or by hand, leave a description in force. What a later turn changes ends it. */
function stillDescribes(stored: Stored, survey: Survey): boolean {
  if (stored.forkPoint !== survey.forkPoint) return stored.outline === outlineOf(survey)
  if (stored.tree === survey.snapshot.tree) return true
  const isSameWork = stored.somePaths.length === 0 || survey.files.some(({ path }) => stored.somePaths.includes(path))
  return stored.turn !== 'past' && isSameWork
}

export interface WordingOptions {
  /** Nobody will see the words before others can, so none is taken from a prompt or a reply. */
  unattended?: boolean
  /** What a follow-up was asked to do, such as "Fix the failed checks", for when the agent has not described it. */
  subject?: string
}

/** Some of a session's work. */
interface Work extends Pick<Known, 'described' | 'commits' | 'files' | 'needsBody'> {
  /** No work came before it, so the task and the first prompt are about it. */
  isFirst: boolean
  /** The session's last reply is about it. */
  hasReply: boolean
}

export type Descriptions = ReturnType<typeof createDescriptions>

/** Knows what a session's work is about, and gives the words for its commits and its pull request. */
export function createDescriptions({
  db,
  git,
  events,
  environment,
  participants,
  worktrees,
  surveys,
  sessions,
  knowledge: { libraries },
}: Pick<Platform, 'db' | 'git' | 'events' | 'environment'> & {
  participants: Participants
  worktrees: Worktrees
  surveys: Pick<Surveys, 'take'>
  sessions: Pick<Sessions, 'fullReplyOf'>
  knowledge: Pick<Knowledge, 'libraries'>
}) {
  const lifetime = createLifetime()
  /** By worktree. */
  const stored = rememberedByKey<Stored>(db, 'description')
  /** By session. */
  const issues = rememberedByKey<{ number: number; title: string }>(db, 'issue')

  participants.briefings.push(({ branch, mirrorOf }) =>
    branch && !mirrorOf
      ? 'Whenever you finish a change, call describe_work with a title and body for its commit and pull request.'
      : null,
  )

  events.on((event) => {
    if (!('session' in event) || event.type === 'session:updated') return
    const { id, worktreeId } = event.session
    const description = stored.get(worktreeId)
    if (description?.session !== id || description.turn === 'past') return
    const isUnderWay = description.turn === 'under-way'
    if (isBusy(event.session) !== isUnderWay)
      stored.set(worktreeId, { ...description, turn: isUnderWay ? 'ended' : 'past' })
  }, lifetime)
  function forget({ sessionId, worktreeIds }: { sessionId: string | null; worktreeIds: string[] }): void {
    issues.delete(sessionId ?? '')
    worktreeIds.forEach(stored.delete)
  }
  events.consume('descriptions', ['trash:erased'], forget, lifetime)

  /** The GitHub issue or the task that a session was started on. */
  async function assignmentOf({ id, repo, task }: Session): Promise<{ title?: string; text?: string; issue?: string }> {
    const started = issues.get(id)
    if (started) return { title: started.title, issue: `#${started.number}` }
    const library = repo && task && libraries.stateAt(repo) === 'present' && (await libraries.at(repo))
    const entry = library && library.find(task)
    if (!entry) return {}
    const { title, slug, fields } = entry
    // The text of an imported task is its issue's, which the pull request links to.
    if (typeof fields.issue === 'string' || typeof fields.issue === 'number')
      return { title, issue: String(fields.issue) }
    const paragraphs = readFrontMatter(library.textOf(slug))
      .body.trim()
      .split(/\n\s*\n/)
    return { title, text: paragraphs.find((paragraph) => /^\p{L}/u.test(paragraph)) }
  }

  /** When the session last committed, in seconds, and whether any of its commits has reached the base. */
  async function historyOf({ createdAt }: Session, { forkPoint, snapshot: { checkout } }: Survey) {
    const since = Math.floor(Date.parse(createdAt) / 1000)
    const written = (await headLogOf(git, checkout)).filter(({ at, isWrittenHere }) => isWrittenHere && at >= since)
    const first = written.at(-1)
    const hasDelivered = first !== undefined && (await isAncestor(git, checkout, first.commit, forkPoint))
    return { committedAt: written[0]?.at ?? 0, hasDelivered }
  }

  async function words(
    session: Session,
    { isFirst, hasReply, described, commits, files, needsBody }: Work,
    { unattended, subject }: WordingOptions,
  ): Promise<Description> {
    const variables = await environment.forChild()
    const checkouts = worktrees
      .groupOf(session.worktreeId)
      .flatMap((each) => [each.path, worktrees.repoOf(each) ?? each.path])
      .concat(session.worktreePath)
    const clean = (text: string) => publicText(text, { checkouts, home: variables.HOME ?? '', variables })
    const ifAny = (text?: string | null) => (text && clean(text)) || undefined
    const task = isFirst ? await assignmentOf(session) : {}
    return wordsFor({
      described: described && { title: clean(described.title), body: clean(described.body) },
      task: ifAny(task.title),
      taskText: ifAny(task.text),
      commits: commits.map(clean),
      request: subject ?? (isFirst && !unattended ? ifAny(session.prompt) : undefined),
      reply: hasReply && !unattended ? ifAny(sessions.fullReplyOf(session.id)) : undefined,
      files: files.map(clean),
      needsBody,
    })
  }

  function current({ worktreeId }: Session, survey: Survey): Stored | undefined {
    const description = stored.get(worktreeId)
    return description && stillDescribes(description, survey) ? description : undefined
  }

  return lifetime.of({
    /** The issue that its pull request closes: a URL, or a number as someone wrote it in the task. */
    issueOf: async (session: Session) => (await assignmentOf(session)).issue,
    startedOnIssue: issues.set,

    async describe(session: Session, { title, body }: Description): Promise<Description> {
      if (!session.repo || session.mirrorOf)
        throw new SennitError('invalid-input', `${session.name} has no work of its own in a repository.`)
      const survey = await surveys.take(session.worktreeId)
      const { forkPoint, snapshot, files } = survey
      stored.set(session.worktreeId, {
        title,
        body,
        session: session.id,
        turn: isBusy(session) ? 'under-way' : 'ended',
        tree: snapshot.tree,
        forkPoint,
        outline: outlineOf(survey),
        somePaths: files.slice(0, PATHS_KEPT).map(({ path }) => path),
      })
      return { title, body }
    },

    /** For a commit of all that is uncommitted. */
    async commitMessage(session: Session, options: WordingOptions = {}): Promise<string> {
      const survey = await surveys.take(session.worktreeId)
      const { checkout, head, shown, git: withEdits } = survey.snapshot
      const [files, earlier, { committedAt, hasDelivered }] = await Promise.all([
        withEdits.fields(checkout, ['diff-tree', '-r', '-z', '--name-only', head, shown]).finally(survey.hold()),
        summariesOf(git, checkout, head, [survey.forkPoint]),
        historyOf(session, survey),
      ])
      const description = current(session, survey)
      const known = {
        described: earlier.some(({ subject }) => subject === description?.title) ? undefined : description,
        commits: [],
        files,
        isFirst: earlier.length === 0 && !hasDelivered,
        // A reply from before the last commit is about that commit's work, as is the one that stands during a turn.
        hasReply: !isBusy(session) && Date.parse(session.changedAt) >= committedAt * 1000,
      }
      const message = messageOf(await words(session, known, options))
      return session.task ? `${message}\n\n[[${session.task}]]` : message
    },

    /** For a pull request of these commits of its own. */
    async pullRequestText(session: Session, survey: Survey, commits: string[], options: WordingOptions) {
      const files = survey.files.map(({ path }) => path)
      const isFirst = !(await historyOf(session, survey)).hasDelivered
      const known = { described: current(session, survey), commits, files, isFirst, hasReply: true, needsBody: true }
      return words(session, known, options)
    },
  })
}

export function descriptionHandlers({ descriptions }: { descriptions: Descriptions }) {
  return {
    'session.describe': (description, { subject }) => descriptions.describe(subject, description),
    'commit.message': (_input, { subject }) => descriptions.commitMessage(subject),
  } satisfies Partial<Handlers>
}
