import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { ValidInput } from '../../shared/contract'
import type { DispatchedTask, TaskDispatch } from '../../shared/contract/kb-work'
import { explain, hasCode, SennitError } from '../../shared/errors'
import { isClosed, type DocumentEvent } from '../../shared/kb'
import { LOCAL } from '../../shared/machine'
import { pauseInWords } from '../../shared/pause'
import { agentNeedOf, type Session } from '../../shared/session'
import { timeInWords } from '../../shared/time-in-words'
import type { Agents } from '../agents/catalog'
import type { Entry } from '../kb/entry'
import type { Knowledge } from '../kb/knowledge'
import type { Library } from '../kb/library'
import { isAtWork } from '../kb/work/session-tasks'
import { USER, type Handlers } from '../platform/handlers'
import { keyedQueue } from '../platform/keyed-queue'
import { createLifetime, type Timer } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { records } from '../platform/records'
import { nameFromPrompt } from '../sessions/create/names'
import type { Sessions } from '../sessions/sessions'
import { freshName } from '../worktrees/fresh-name'
import type { Projects } from '../worktrees/projects'
import { finishByLanding, type LandingDependencies } from './finish-by-landing'
import { finishByPullRequest, RETRY_MS, type PullRequestDependencies } from './finish-by-pull-request'
import { importIssues, type ImportDependencies } from './import-issues'
import { checkedScope, isWithin } from './scope'

const DEFAULT_MAX = 3
/** An agent that edits its task's file passes for a person, and could otherwise send the task back for ever. */
const MOST_SESSIONS_ON_A_TASK = 5

interface Task extends DispatchedTask {
  /** A person has moved it back to the backlog. It leaves the run, to be offered again, once its agent has stopped. */
  isSentBack?: boolean
  /** Its pull request has been opened, and following was turned on. The user may have turned that off since. */
  isPublished?: boolean
  /** Where its session works. Its pull request is known by this, also after the session has been cleaned up. */
  worktreeId?: string
}

/** A project's latest dispatch, stored under the project's id. */
interface DispatchRecord extends Omit<TaskDispatch, 'options'> {
  id: string
  repo: string
  tasks: Task[]
  choices: Omit<ValidInput<'dispatch.start'>, 'repo' | 'max'>
  /** The name of the session that is being made. It is saved first, so that the next engine knows it for the run's own. */
  starting?: string
  /** A run that had finished goes on only for these tasks, which were sent back, and not for what is new since. */
  only?: string[]
}

const machinesOf = ({ on }: DispatchRecord['choices']) => (on?.length ? on : [LOCAL])

function publicPart({ projectId, max, state, problem, choices, tasks }: DispatchRecord): TaskDispatch {
  const { land = false, pr = false, parent = null, tag = null, on } = choices
  const shown = tasks.map(({ isSentBack: _back, isPublished: _published, worktreeId: _worktreeId, ...task }) => task)
  return { projectId, max, state, options: { land, pr, parent, tag, on }, ...(problem && { problem }), tasks: shown }
}

/** Where a task stands, going by its file and by the latest session that was started on it. */
function progressOf(task: Task, entry: Entry | undefined, session: Session | undefined, isAway: boolean): Task {
  const status = entry?.status ?? null
  const isSentBack = task.isSentBack && status === 'backlog'
  const worktreeId = session?.worktreeId ?? task.worktreeId
  const now = (state: Task['state'], reason: string | null = null): Task => ({
    slug: entry?.slug ?? task.slug,
    sessionName: session?.name ?? task.sessionName,
    state,
    reason,
    ...(worktreeId && { worktreeId }),
    ...(task.isPublished && { isPublished: true }),
    ...(isSentBack && { isSentBack }),
  })
  if (isClosed(status) || (!entry && task.state === 'completed')) return now('completed')
  // A session that waits for a person, or that a reboot cut off, still counts towards the limit.
  if (session && isAtWork(session))
    return now('working', isSentBack ? "It is offered again when its agent's turn ends." : pauseInWords(session))
  if (session?.attention?.isPlan && status === 'active') return now('working', 'Its plan waits for your approval.')
  if (status === 'review') return now('review')
  if (!session) return now('failed', (task.state === 'failed' && task.reason) || 'Its session was deleted.')
  if (isAway && status === 'active') return now('working', `${session.machine} cannot be reached.`)
  if (session.stopReason === 'interrupted' && status === 'active')
    return now('working', 'Its session was cut off, and waits to be resumed.')
  const ending = session.finished ? 'Its session is on no branch of its own.' : 'Its session did not finish its turn.'
  const otherwise = status === 'active' ? ending : `It is ${status ?? 'gone'}.`
  return now('failed', agentNeedOf(session)?.text ?? otherwise)
}

/** Whether a task's file may have to change for what its session has done. Finding out can cost a survey. */
function lagsBehind(entry: Entry | undefined, { state }: Task, { finished }: Session): boolean {
  if (entry?.status === 'backlog') return entry.assignee !== null
  return entry?.status === 'review' ? state !== 'review' : entry?.status === 'active' && finished
}

/** Says on which machines tasks can be started. */
interface Placement {
  /** Fails unless each of these machines can run the agent in this project. */
  check(machines: string[], repo: string, agent: string): Promise<void>
  /** Those of them that can be reached now. */
  reachable(machines: string[]): string[]
}

type Dispatcher = ReturnType<typeof createDispatcher>

/** Works through each project's ready queue with a session for each task. Only a person has a task handed out again. */
export function createDispatcher(
  dependencies: Pick<Platform, 'db' | 'events' | 'config'> &
    LandingDependencies &
    PullRequestDependencies & {
      agents: Agents
      projects: Projects
      sessions: Pick<Sessions, 'all' | 'byId' | 'find' | 'create' | 'stop' | 'startOnFirstPrompt'>
      knowledge: Knowledge
      placement: Placement
    },
) {
  const { db, events, config, agents, projects, sessions, bases, pullRequests, placement } = dependencies
  const { libraries, claims, sessionTasks } = dependencies.knowledge
  const lifetime = createLifetime()
  const runs = records<DispatchRecord>(db, 'dispatches')
  const inOrder = keyedQueue()
  const due = new Set<string>()
  /** By project, the tasks that were moved back to the backlog since its last step. */
  const sentBack = new Map<string, string[]>()
  const onBase = finishByLanding(dependencies, ({ projectId }) => stepSoon(projectId))
  const onGitHub = finishByPullRequest(dependencies, ({ projectId }) => stepSoon(projectId))
  const timers = new Map<string, Timer>()
  const paused = new Set(sessions.all().flatMap(({ id, pausedUntil }) => (pausedUntil ? id : [])))

  function save(run: DispatchRecord): TaskDispatch {
    if (!isDeepStrictEqual(run, runs.get(run.id)))
      events.commit({ type: 'dispatch:changed', dispatch: publicPart(run) }, () => runs.put(run))
    return publicPart(run)
  }

  /** By task, the sessions that were started on it, oldest first. */
  function sessionsByTask({ find, project }: Library): Map<string, Session[]> {
    const found = new Map<string, Session[]>()
    for (const session of sessions.all()) {
      const slug = session.projectId === project.id && session.task && (find(session.task)?.slug ?? session.task)
      if (slug) found.set(slug, [...(found.get(slug) ?? []), session])
    }
    return found
  }

  /** Takes a task that is in review on towards its base, as the run's options say. */
  function finish({ state, choices }: DispatchRecord, task: Task, session: Session | undefined): Task {
    if (task.state === 'completed' && session) return { ...task, ...onBase.afterwards(session) }
    if (task.state !== 'review' || task.isPublished) return task
    if (session && !sessionTasks.awaitsMerge(session.id))
      return { ...task, reason: `It changed no file. ${session.lastReply ?? ''}`.trim() }
    if (state !== 'running' || !(choices.land || choices.pr)) return task
    if (!session) {
      const reason = `Its session was deleted before it ${choices.pr ? 'was published' : 'landed'}.`
      return { ...task, state: 'failed', reason }
    }
    return { ...task, ...(choices.pr ? (onGitHub.publish(session) ?? { isPublished: true }) : onBase.land(session)) }
  }

  const isAway = (session?: Session) => Boolean(session?.machine && placement.reachable([session.machine]).length === 0)

  /** The run's tasks as they stand now, without those that are to be offered again. */
  async function tasksNow(run: DispatchRecord, library: Library): Promise<Task[]> {
    const byTask = sessionsByTask(library)
    const rows = run.tasks.map((task) => {
      const entry = library.find(task.slug)
      // A task that could not be started has no session of this run, whatever earlier ones it had.
      const tries = (task.sessionName && byTask.get(entry?.slug ?? task.slug)) || []
      const session = tries.at(-1)
      const isBehind = session && !isAway(session) && lagsBehind(entry, task, session)
      const settled = session && (isBehind ? sessionTasks.handIn(session) : sessionTasks.settled(session.id))
      return { task, tries, session, settled }
    })
    await Promise.all(rows.flatMap(({ settled }) => settled ?? []))
    // Inside an edit no other is half done, so each move to the backlog that shows has also been announced.
    return library.edit('sennit', () => {
      const moved = sentBack.get(run.id) ?? []
      sentBack.delete(run.id)
      const known = new Map(pullRequests.everyKnown().map((each) => [each.worktreeId, each]))
      return rows.flatMap(({ task, tries, session }): Task | [] => {
        const entry = library.find(task.slug)
        const marked = moved.includes(task.slug) ? { ...task, isSentBack: true } : task
        // Its file may not show yet what the session did meanwhile, so it is left to the next step.
        if (session && sessions.byId(session.id)?.changedAt !== session.changedAt)
          return (stepSoon(run.id), task.state === 'completed' ? marked : { ...marked, state: 'working' })
        const now = progressOf(marked, entry, session, isAway(session))
        if (!now.isSentBack || now.state === 'working') {
          const furthered = finish(run, now, session)
          const pullRequest = known.get(now.worktreeId ?? '')
          return pullRequest ? { ...furthered, ...onGitHub.standing(furthered, pullRequest, session) } : furthered
        }
        // Feedback on the old pull request would wake its agent beside the new one.
        if (session) pullRequests.unfollow(session)
        if (tries.length >= MOST_SESSIONS_ON_A_TASK)
          return { ...now, reason: `It has had ${tries.length} sessions. Delete some to have it offered again.` }
        // Its session is about to let go of it.
        return session && entry?.assignee === session.name ? { ...now, state: 'working' } : []
      })
    })
  }

  /** The machine with the fewest of the run's tasks at work. Undefined if none can be reached. */
  function machineFor({ choices, tasks }: DispatchRecord): string | undefined {
    const working = tasks.flatMap(({ state, sessionName }) =>
      state === 'working' ? (sessions.find(sessionName ?? '')?.machine ?? LOCAL).toLowerCase() : [],
    )
    const countOn = (machine: string) => working.filter((each) => each === machine.toLowerCase()).length
    return placement.reachable(machinesOf(choices)).toSorted((a, b) => countOn(a) - countOn(b))[0]
  }

  async function startOn(run: DispatchRecord, slug: string, on: string): Promise<Task | null> {
    const { repo } = run
    const { agent, model, permissions, pr } = run.choices
    const name = freshName(nameFromPrompt(basename(slug)) ?? 'task', (option) => sessions.find(option) !== undefined)
    runs.put({ ...run, starting: name })
    try {
      await sessions.create({ name, repo, task: slug, agent, model, permissions, upstreamOnly: pr, on }, USER)
      return { slug, sessionName: name, state: 'working', reason: null }
    } catch (error) {
      // The task is free again, and goes to another machine.
      if (hasCode(error, 'unreachable')) return null
      // Someone else claimed it first.
      return hasCode(error, 'conflict') && (await libraries.at(repo)).find(slug)?.assignee
        ? null
        : { slug, sessionName: null, state: 'failed', reason: explain(error) }
    }
  }

  /** Finishes a session's start that a crash cut off. If no session was made, its task is simply free again. */
  async function recoverStart(run: DispatchRecord, name: string): Promise<void> {
    await sessionTasks.startSettled(name)
    const session = sessions.find(name)
    if (!session?.task || session.projectId !== run.id) return
    const task = { slug: session.task, sessionName: name }
    try {
      if (session.stopReason === 'interrupted' && !session.machine) await sessions.startOnFirstPrompt(session.id)
      run.tasks.push({ ...task, state: 'working', reason: null })
    } catch (error) {
      await sessions.stop(session.id)
      run.tasks.push({ ...task, state: 'failed', reason: explain(error) })
    }
  }

  /** Why no task is started for this agent just now. A new session would only hit the same limit. */
  function pauseOf(agent: string): string | undefined {
    const own = sessions.all().filter((session) => session.agent.toLowerCase() === agent.toLowerCase())
    const [until] = own.flatMap(({ pausedUntil }) => pausedUntil ?? []).toSorted()
    return (
      until && `${agents.labelOf(agent)} is paused until ${timeInWords(until)}. No task is started before it goes on.`
    )
  }

  async function step(id: string): Promise<void> {
    // Opening its knowledge base would add a removed project again.
    if (!projects.get(id)) return runs.delete(id)
    const saved = runs.get(id)
    if (!saved) return
    const { starting, problem: earlierProblem, ...rest } = saved
    const run: DispatchRecord = rest
    if (starting) await recoverStart(run, starting)
    if (run.state !== 'running' && !sentBack.has(id) && run.tasks.every(({ state }) => state === 'completed')) return
    const library = await libraries.at(run.repo)
    const before = run.tasks.flatMap(({ slug }) => library.find(slug)?.slug ?? [])
    run.tasks = await tasksNow(run, library)
    const offered = before.filter((slug) => !run.tasks.some((task) => task.slug === slug))
    if (offered.length > 0 && run.state === 'finished') Object.assign(run, { state: 'running', only: offered })
    else run.only?.push(...offered)
    const isInScope = (entry: Entry) =>
      isWithin(library, run.choices, entry) && (run.only?.includes(entry.slug) ?? true)
    const isAnyWorking = (count = 1) => run.tasks.filter(({ state }) => state === 'working').length >= count
    function next(): string | undefined {
      const taken = new Set(run.tasks.map(({ slug }) => library.find(slug)?.slug))
      for (const [slug, tries] of sessionsByTask(library)) if (tries.some(isAtWork)) taken.add(slug)
      const isWanted = (entry: Entry) => !taken.has(entry.slug) && isInScope(entry)
      return claims.ready(library, '', 1, isWanted)[0]?.slug
    }
    for (let slug = next(); slug && run.state === 'running' && !isAnyWorking(run.max); slug = next()) {
      const pause = pauseOf(run.choices.agent ?? config.current().default_agent)
      if (pause) {
        run.problem = pause
        break
      }
      // The task may need work that was merged a moment ago. After a failure, the remote is asked less and less often.
      const problem = run.choices.pr && (await bases.fetch(run.repo, { maxAgeMs: earlierProblem ? 1 : 0 })).problem
      if (problem) {
        run.problem = `${problem} No task is started until that works.`
        break
      }
      const machine = machineFor(run)
      if (!machine) {
        run.problem = 'None of its machines can be reached. It goes on when one can.'
        break
      }
      if (slug !== next()) continue
      run.tasks.push(...[await startOn(run, slug, machine)].filter((started) => started !== null))
      save(run)
    }
    // A task in review frees its dependants when it is merged, so the run waits for that.
    const waits = (entry: Entry) => (entry.status === 'backlog' || entry.status === 'blocked') && isInScope(entry)
    const blocksMore = ({ slug, state }: Task) => state === 'review' && library.graph.dependantsOf(slug).some(waits)
    const isNotGreenYet = ({ pullRequest }: Task) =>
      run.choices.pr && (pullRequest?.stage === 'checks running' || pullRequest?.stage === 'fixing')
    const goesOn = run.problem ?? (isAnyWorking() || run.tasks.some(blocksMore) || run.tasks.some(isNotGreenYet))
    if (run.state === 'running' && !goesOn) run.state = 'finished'
    // No event tells that the network is back, or that no check is going to start.
    timers.get(id)?.cancel()
    const again = () => stepSoon(id)
    if (run.state === 'running' && run.choices.pr) timers.set(id, lifetime.after(RETRY_MS, again))
    save(run)
  }

  function stepSoon(id: string | null): void {
    if (!id || due.has(id) || !runs.get(id)) return
    due.add(id)
    inOrder(id, () => (due.delete(id), step(id))).catch(logFailure('Dispatching tasks'))
  }

  const followMove = ({ projectId, from, slug }: DocumentEvent) =>
    inOrder(projectId, async () => {
      const run = runs.get(projectId)
      if (!run) return
      const choices = run.choices.parent === from ? { ...run.choices, parent: slug } : run.choices
      save({ ...run, choices, tasks: run.tasks.map((task) => (task.slug === from ? { ...task, slug } : task)) })
    })

  events.consume('dispatch', ['document:moved'], followMove, lifetime)
  events.on((event) => {
    // A task that an agent gives up, or that is freed because its session is gone, would only fail again.
    const isToBacklog = event.type === 'document:updated' && event.changes.status?.new === 'backlog'
    if (isToBacklog && ['user', 'sennit'].includes(event.by) && runs.get(event.projectId))
      sentBack.set(event.projectId, [...(sentBack.get(event.projectId) ?? []), event.slug])
    if ('session' in event && paused.has(event.session.id) !== Boolean(event.session.pausedUntil)) {
      if (!paused.delete(event.session.id)) paused.add(event.session.id)
      for (const { id } of runs.all()) stepSoon(id)
    }
    if ('session' in event && event.session.task && (event.type !== 'session:updated' || event.session.landing))
      stepSoon(event.session.projectId)
    else if (event.type === 'kb:changed' || 'bodyChanged' in event) stepSoon(event.projectId)
    else if (event.type === 'pull-requests:changed' || 'machine' in event) for (const { id } of runs.all()) stepSoon(id)
    else if (event.type === 'project:removed') stepSoon(event.project.id)
  }, lifetime)
  for (const { id } of runs.all()) stepSoon(id)

  return lifetime.of({
    list: () => runs.all().map(publicPart),

    async start(repo: string, given: Omit<ValidInput<'dispatch.start'>, 'repo'>): Promise<TaskDispatch> {
      const library = await libraries.at(repo)
      const { id } = library.project
      return inOrder(id, async () => {
        const earlier = runs.get(id)
        const running = earlier?.state === 'running' && { ...earlier.choices, max: earlier.max }
        const scope = (given.parent !== undefined || given.tag !== undefined) && checkedScope(library, given)
        const { max = DEFAULT_MAX, ...choices } = { ...running, ...given, ...scope }
        if (choices.land && choices.pr)
          throw new SennitError('invalid-input', 'A dispatch either lands its tasks or opens pull requests for them.', {
            hint: running ? 'Stop the one that is running first.' : 'Choose one of the two.',
          })
        if (choices.pr) await onGitHub.check(repo)
        for (const session of [...sessionsByTask(library).values()].flat()) onGitHub.retry(session)
        // Otherwise every task would fail in turn, for the same reason.
        await placement.check(machinesOf(choices), repo, choices.agent ?? config.current().default_agent)
        const carriesOn = ({ slug, state }: Task) => {
          const entry = library.find(slug)
          const isOpen = state === 'working' || state === 'review' || entry?.status === 'review'
          return isOpen && entry && isWithin(library, choices, entry)
        }
        const tasks = earlier?.tasks.filter((task) => running || carriesOn(task)) ?? []
        const started = save({ id, projectId: id, repo, max, choices, state: 'running', tasks })
        stepSoon(id)
        return started
      })
    },

    async stop(repo: string): Promise<TaskDispatch> {
      const { id } = (await libraries.at(repo)).project
      return inOrder(id, async () => {
        const run = runs.get(id)
        if (run?.state === 'running') return save({ ...run, state: 'stopped' })
        throw new SennitError('not-found', 'No dispatch is running in this project.')
      })
    },
  })
}

export function dispatchHandlers(dependencies: ImportDependencies & { dispatcher: Dispatcher }) {
  const { dispatcher } = dependencies
  return {
    'kb.importIssues': ({ label }, { subject }) => importIssues(dependencies, subject, label),
    'dispatch.start': ({ repo: _repo, ...choices }, { subject }) => dispatcher.start(subject, choices),
    'dispatch.stop': (_input, { subject }) => dispatcher.stop(subject),
    'dispatch.list': () => dispatcher.list(),
  } satisfies Partial<Handlers>
}
