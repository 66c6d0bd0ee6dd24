import { SennitError } from '../../../shared/errors'
import { isClosed, type DocumentEvent } from '../../../shared/kb'
import { agentNeedOf, isBusy, isLanding, isUnderWay, type Session } from '../../../shared/session'
import { excerpt, lengthWithin, shorten } from '../../../shared/shorten'
import type { CodeIndex } from '../../code/code-index'
import { retryWhileDiskFull } from '../../platform/disk-full'
import { keyedQueue } from '../../platform/keyed-queue'
import type { Lifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import { logUnlessUnreachable } from '../../platform/peers'
import type { Platform } from '../../platform/platform'
import { records } from '../../platform/records'
import { shellQuote } from '../../platform/shell-quote'
import type { Participants } from '../../sessions/participants'
import type { Sessions } from '../../sessions/sessions'
import type { Bases } from '../../worktrees/bases/bases'
import type { Projects } from '../../worktrees/projects'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Claims } from '../claims'
import { contextOf } from '../context'
import { update } from '../editing'
import { plainTitleOf, refuseUnaccepted, titleForAgents } from '../entry'
import { readFrontMatter } from '../front-matter'
import type { Libraries } from '../libraries'
import { createReviews } from './reviews'

/** Sized so that the bundle and the rules both fit in what a hook may add to a conversation. */
const BUNDLE = { codeRefs: true, smartCode: false, compact: false, tokenBudget: 1800 }
const MOST_RULES_BYTES = 2500
const MOST_REPLY_CHARACTERS = 10_000

/** The session that a task's file names as its assignee. After a crash, comparing it with the session shows what is owed. */
interface Holder {
  /** The session's id, or `starting NAME` until it has one. */
  id: string
  name: string
  repo: string
  task: string
  /** For a session that is starting, the task's fields to put back if the start fails. */
  before?: { status: string | null; assignee: string | null }
}

/** While this holds, a second agent must not be started on the session's task. */
export const isAtWork = (session: Session) => isUnderWay(session) || isLanding(session) || session.isMoving === true

const startingId = (name: string) => `starting ${name}`

export type TaskDependencies = Pick<Platform, 'db' | 'git' | 'events'> & {
  projects: Projects
  worktrees: Worktrees
  bases: Bases
  surveys: Surveys
  code: CodeIndex
  participants: Participants
  sessions: Pick<Sessions, 'all' | 'byId' | 'find' | 'showOnCard' | 'fullReplyOf'>
  libraries: Libraries
  claims: Claims
}

/** A session started on a task holds it, and the task's status follows the session's work. */
export function joinTasksToSessions(dependencies: TaskDependencies, lifetime: Lifetime) {
  const { db, events, participants, projects, worktrees, surveys, sessions, libraries, claims, code } = dependencies
  const reviews = createReviews(dependencies, lifetime)
  const inOrder = keyedQueue()
  const holders = records<Holder>(db, 'task_holders')

  /** Frees the task of a session that has been deleted, or that never started. */
  async function giveBack({ id, name, repo, task, before }: Holder): Promise<void> {
    const library = await libraries.at(repo)
    await library.edit(name, async (edit) => {
      const entry = library.find(task)
      if (!entry || (entry.assignee ?? name) !== name) return
      if (before) await claims.set(library, edit, task, before)
      else if (!isClosed(entry.status))
        await claims.release(library, edit, task, entry.status === 'active' ? { status: 'backlog' } : {})
    })
    holders.delete(id)
  }

  participants.beforeStart.push(async ({ name, repo, task, prompt, origin }, caller) => {
    if (!task) return undefined
    if (!repo) throw new SennitError('invalid-input', 'A task needs a repository.', { hint: 'Leave --no-repo out.' })
    const library = await libraries.at(repo)
    const entry = library.entry(task)
    if (origin || caller.kind === 'agent') refuseUnaccepted(entry)
    const { slug, status, assignee } = entry
    const holder = { id: startingId(name), name, repo, task: slug, before: { status, assignee } }
    const undo = () => giveBack(holder)
    holders.put(holder)
    await library
      .edit(name, (edit) => claims.assign(library, edit, slug, name, { status: 'active' }))
      .catch((error: unknown) => {
        holders.delete(holder.id)
        throw error
      })
    const instruction = `Work on the task [[${slug}]]: ${titleForAgents(entry)}. Read it with kb_show, or \`sennit kb show ${shellQuote(slug)}\`. Commit your work, citing [[${slug}]].`
    const summary = excerpt(plainTitleOf(entry))
    return { changes: { task: slug, summary, prompt: [instruction, prompt].filter(Boolean).join('\n\n') }, undo }
  })

  async function briefingOf({ repo, task, machine, worktreePath }: Session): Promise<string | null> {
    if (!repo || libraries.stateAt(repo) !== 'present') return null
    const library = await libraries.at(repo)
    const all = library.graph.get('AGENTS')
      ? readFrontMatter(library.textOf(library.entry('AGENTS').slug)).body.trim()
      : ''
    const fitting = lengthWithin(all, MOST_RULES_BYTES)
    const rules =
      all.length > fitting ? `${shorten(all, fitting)}\nThere are more rules: read AGENTS with kb_show.` : all
    const bundle =
      task &&
      library.find(task) &&
      (await contextOf(library, { ...BUNDLE, task }, (reference) =>
        code.resolve(machine ? repo : worktreePath, reference),
      ))
    const warning =
      library.allProblems().length > 0 && 'Some files of the knowledge base have problems: kb_context names them.'
    return (
      [rules, bundle && `Your task and its context:\n\n${bundle.text}`, warning].filter(Boolean).join('\n\n') || null
    )
  }
  participants.briefings.push(briefingOf)

  const surveysOf = ({ worktreeId }: Session) =>
    Promise.all(worktrees.groupOf(worktreeId).map(({ id }) => surveys.take(id)))

  /** Where the work is that its bases lack. If that is on a branch of its own, the branch is watched for a merge. */
  async function workOf(session: Session, taken?: Survey[]): Promise<'none' | 'on its branch' | 'elsewhere'> {
    const { id, repo, task: slug, branch, worktreeId } = session
    const all = taken ?? (await surveysOf(session))
    const [own] = all
    if (!own || !repo || !slug || !branch || branch === own.base) return 'elsewhere'
    if (all.every(({ files }) => files.length === 0)) return 'none'
    const { base, forkPoint, snapshot } = own
    reviews.expect({ id, repo, slug, worktreeId, branch, base, forkPoint, tip: snapshot.head })
    return 'on its branch'
  }

  function isOnRecord({ id, name, task }: Session): boolean {
    const holder = holders.get(id)
    return holder?.name === name && holder.task === task
  }

  /** With `takesReply`, a turn that changed no file goes to review too, with the agent's reply as its result. */
  async function follow(session: Session, { isGone = false, takesReply = false }): Promise<void> {
    const { id, name, repo, task, status, finished } = session
    if (!repo || !task) return
    const holder = holders.get(id)
    const formerName = holder?.name ?? name
    if (isGone) return giveBack({ id, name: formerName, repo, task })
    const library = await libraries.at(repo)
    // Another machine can be slow to answer, and the knowledge base must not be locked meanwhile.
    const isDue = finished || (library.find(task)?.status === 'review' && !isBusy(session) && !reviews.has(id))
    const taken =
      session.machine && isDue && !isClosed(library.find(task)?.status ?? null) ? await surveysOf(session) : undefined
    const isNew = !holder && sessions.byId(id) !== undefined
    await library.edit(name, async (edit) => {
      const entry = library.find(task)
      // The task may have been moved while the session was starting, or while it was in the trash.
      if (entry && entry.slug !== task && sessions.byId(id)?.task === task)
        sessions.showOnCard(id, { task: entry.slug })
      // A session that is restored takes its task back, unless someone else has it by now.
      if (isNew && entry && !entry.assignee && !isClosed(entry.status))
        await claims.assign(library, edit, task, name, entry.status === 'backlog' ? { status: 'active' } : {})
      if (entry?.assignee !== formerName) return
      const set = (fields: Record<string, string | null>) => claims.set(library, edit, entry.slug, fields)
      if (name !== formerName) await set({ assignee: name })
      if (status === 'running' && entry.status === 'review' && !finished) await set({ status: 'active' })
      if (entry.status === 'backlog' && !isAtWork(sessions.byId(id) ?? session)) {
        reviews.forget(id)
        await set({ assignee: null })
      }
      // An agent or a person can put the task in review too, and its branch is then still to be watched.
      if (entry.status === 'review' && !isBusy(session) && !reviews.has(id)) await workOf(session, taken)
      if (!finished || entry.status !== 'active') return
      const work = await workOf(session, taken)
      if (work === 'on its branch') await set({ status: 'review' })
      else if (await reviews.wasMerged(id)) await set({ status: 'completed' })
      else if (takesReply && work === 'none') {
        reviews.forget(id)
        const reply = shorten(sessions.fullReplyOf(id) ?? '', MOST_REPLY_CHARACTERS)
        const progress = `Changed no file. ${reply}`
        await update(library, edit, { slug: entry.slug, fields: { status: 'review' }, progress }, name)
      }
    })
    if (isOnRecord(session)) return
    holders.put({ id, name, repo, task })
    holders.delete(startingId(name))
  }

  const followSoon = (session: Session, how: Parameters<typeof follow>[1] = {}) =>
    inOrder(session.id, () => retryWhileDiskFull(() => follow(session, how))).catch(
      logUnlessUnreachable(`Updating the task of ${session.name}`),
    )

  function followMove({ projectId, from, slug }: DocumentEvent): void {
    for (const session of sessions.all())
      if (session.task === from && session.projectId === projectId) sessions.showOnCard(session.id, { task: slug })
  }

  /** With the worktree whose work was merged, it leaves a task that a session elsewhere has taken up since. */
  async function complete(repo: string | null | undefined, task: string | null, worktreeId?: string): Promise<void> {
    if (!repo || !task || libraries.stateAt(repo) !== 'present') return
    const library = await libraries.at(repo)
    await library.edit('sennit', async (edit) => {
      const entry = library.find(task)
      if (!entry || isClosed(entry.status)) return
      const holder = sessions.find(entry.assignee ?? '')
      const isRedone = worktreeId && holder?.task === entry.slug && holder.worktreeId !== worktreeId
      if (!isRedone) await claims.set(library, edit, entry.slug, { status: 'completed' })
    })
  }

  events.consume(
    'merged-tasks',
    ['pr:merged'],
    ({ projectId, task, worktreeId }) => complete(projects.get(projectId)?.path, task, worktreeId),
    lifetime,
  )
  events.consume('session-tasks', ['document:moved'], followMove, lifetime)
  events.on((event) => {
    if (event.type === 'document:updated' && event.changes.status?.new === 'backlog')
      for (const session of sessions.all())
        if (session.task === event.slug && session.projectId === event.projectId) void followSoon(session)
    if (!('session' in event) || !event.session.task) return
    if (event.type !== 'session:updated' || !isOnRecord(event.session))
      void followSoon(event.session, { isGone: event.type === 'session:deleted' })
  }, lifetime)
  // Whatever a crash kept from reaching the tasks' files is made up for here.
  for (const holder of holders.all()) {
    const session = holder.before ? sessions.find(holder.name) : sessions.byId(holder.id)
    if (!session?.task) inOrder(holder.id, () => giveBack(holder)).catch(logFailure(`Freeing ${holder.task}`))
  }
  function catchUp(machine: string | null): void {
    for (const session of sessions.all())
      if (session.machine === machine && session.task && (session.finished || !isOnRecord(session)))
        void followSoon(session)
  }
  catchUp(null)
  events.onLocal('peer:connected', catchUp, lifetime)

  return {
    briefingOf,
    /** For a session whose copy on another machine has the task now, so that deleting it does not give the task back. */
    letGo(id: string): void {
      sessions.showOnCard(id, { task: null })
      holders.delete(id)
    },
    hasUnlandedWork: async (session: Session) => (await workOf(session)) === 'on its branch',
    /** Whether a session's task is in review for work on its branch, and not for a reply alone. */
    awaitsMerge: reviews.has,
    /** Brings a task in line with its session, which nobody is talking to, so that a reply alone counts as a result. */
    handIn: (session: Session) => followSoon(session, { takesReply: !agentNeedOf(session) }),
    /** Resolves once the task shows all that has happened to the session. */
    settled: (id: string) => inOrder(id, () => Promise.resolve()),
    /** Resolves once a task is no longer held for a session of this name whose start a crash cut off. */
    startSettled: (name: string) => inOrder(startingId(name), () => Promise.resolve()),

    /** Completes the task of a session that has landed, if it has one. */
    complete: ({ repo, task }: Session) => complete(repo, task),
  }
}
