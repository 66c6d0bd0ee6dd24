import { basename } from 'node:path'
import pLimit from 'p-limit'
import type { UpdateResult } from '../../../shared/contract/updates'
import { explain, SennitError } from '../../../shared/errors'
import { namesInWords } from '../../../shared/left-out'
import { fetchWarningOf, type Worktree } from '../../../shared/project'
import { isOpen } from '../../../shared/pull-request'
import { isLanding, isPresent, type Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import type { Handlers } from '../../platform/handlers'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import type { Sessions } from '../../sessions/sessions'
import type { Bases } from '../../worktrees/bases/bases'
import type { Projects } from '../../worktrees/projects'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Changes } from '../changes/changes'
import { refuseMidConflict } from '../changes/commit'
import { agentsWritingIn, isInTurn } from '../changes/turns'
import type { PullRequests } from '../pull-requests/pull-requests'
import { moveBranch, submodulesLeft, uncommittedConflicts } from './apply'
import { keepBehindCurrent } from './behind'
import {
  instructionsFor,
  updatePlanner,
  type BranchMove,
  type Clash,
  type Checkout,
  type Incoming,
  type UpdateOptions,
  type UpdatePlan,
} from './plan'

export const FETCH_EVERY_MS = 3 * 60_000
const UPDATES_AT_ONCE = 4

interface Request extends UpdateOptions {
  /** The id of the agent that asks, which is in a turn for that very reason. */
  by?: string
}

type Dependencies = Pick<Platform, 'git' | 'events'> & {
  projects: Projects
  worktrees: Worktrees
  bases: Bases
  surveys: Surveys
  sessions: Pick<Sessions, 'all' | 'byId' | 'inWorktree' | 'showOnCard'>
  messages: Pick<Messages, 'notify' | 'send'>
  changes: Pick<Changes, 'checkpoints'>
  pullRequests: Pick<PullRequests, 'known'>
}

export type Updates = ReturnType<typeof createUpdates>

/** Keeps sessions current: fetches their bases, counts what they lack, and brings that in when asked. */
export function createUpdates(dependencies: Dependencies) {
  const { git, projects, worktrees, bases, surveys, sessions, messages, pullRequests } = dependencies
  const { checkpoints } = dependencies.changes
  const lifetime = createLifetime()
  const planner = updatePlanner(dependencies)
  const refreshBehind = keepBehindCurrent(dependencies, lifetime)
  /** The last conflict that each session was sent, so that a second click does not queue it twice. */
  const told = new Map<string, string>()
  const reposOf = ({ worktreeId }: Session) =>
    worktrees.byId(worktreeId) ? worktrees.groupOf(worktreeId).flatMap((each) => worktrees.repoOf(each) ?? []) : []
  const fetchNow = (repos: string[]) =>
    Promise.all([...new Set(repos)].map((repo) => bases.fetch(repo, { maxAgeMs: 0 })))

  function isUnderWay(session: Session): boolean {
    const worktree = worktrees.byId(session.worktreeId)
    const pullRequest = worktree && pullRequests.known(worktree)
    return isPresent(session) || Boolean(pullRequest && isOpen(pullRequest))
  }

  lifetime.every(FETCH_EVERY_MS, () => {
    for (const repo of new Set(sessions.all().filter(isUnderWay).flatMap(reposOf)))
      bases.fetch(repo).catch(logFailure(`Fetching ${repo}`))
  })

  /** Why the files of a session's worktree must not change now. */
  function obstacleTo({ name, worktreeId }: Session, by: string | undefined): string | undefined {
    const busy = agentsWritingIn(dependencies, worktreeId).find((agent) => agent.id !== by && isInTurn(agent))
    if (busy) return `${busy.name} is in the middle of a turn${busy.name === name ? '' : ' in the same worktree'}.`
    if (sessions.inWorktree(worktreeId).some(isLanding)) return `${name} is being landed.`
    return worktrees.get(worktreeId).setup === 'running' ? `${name} is being set up.` : undefined
  }

  function refuseUnlessFree(session: Session, by: string | undefined): void {
    if (!session.repo || session.mirrorOf)
      throw new SennitError('invalid-input', `${session.name} has no work of its own in a repository.`)
    const obstacle = obstacleTo(session, by)
    if (obstacle) throw new SennitError('conflict', obstacle, { hint: 'Update it when that has ended.' })
  }

  async function checkoutOf(worktree: Worktree): Promise<Checkout> {
    const { id, path } = worktree
    await refuseMidConflict(git, path)
    const branch = await git(path, ['branch', '--show-current'])
    if (!branch) throw new SennitError('conflict', `${path} is on no branch.`, { hint: 'Switch to one there first.' })
    return { worktree, repo: worktrees.repoOf(worktree) ?? path, branch, survey: await surveys.take(id) }
  }

  async function tellConflict(session: Session, body: string): Promise<string> {
    if (told.get(session.id) === body && sessions.byId(session.id)?.queuedMessages) return 'Its agent has been told.'
    told.set(session.id, body)
    await messages.send({ from: 'sennit', fromId: null, body }, [session])
    return 'Its agent has been told.'
  }

  /** Every repository is planned before any changes, so that a conflict in one leaves them all as they were. */
  async function carryOut(
    session: Session,
    by: string | undefined,
    planFor: (checkout: Checkout) => Promise<UpdatePlan>,
  ) {
    refuseUnlessFree(session, by)
    const group = worktrees.groupOf(session.worktreeId)
    const about = ({ repo }: Checkout, text: string) => (group.length > 1 ? `In ${basename(repo)}: ${text}` : text)
    const moves: { checkout: Checkout; move: BranchMove }[] = []
    const clashes: { checkout: Checkout; clash: Incoming & Clash }[] = []
    for (const worktree of group) {
      const checkout = await checkoutOf(worktree)
      const release = checkout.survey.hold()
      try {
        const plan = await planFor(checkout)
        if (!plan) continue
        const conflicts = 'to' in plan ? await uncommittedConflicts(checkout, plan) : plan.conflicts
        if (conflicts) clashes.push({ checkout, clash: { ...plan, conflicts } })
        else if ('to' in plan) moves.push({ checkout, move: plan })
      } finally {
        release()
      }
    }

    if (clashes.length > 0) {
      const body = clashes.map(({ checkout, clash }) => instructionsFor(checkout, clash)).join('\n')
      if (by === session.id) return { state: 'conflict' as const, text: body }
      const found = clashes.map(({ checkout, clash }) =>
        about(checkout, `It conflicts with ${clash.name} in ${namesInWords(clash.conflicts)}.`),
      )
      const hasAgent = !session.isShell
      const outcome = hasAgent ? await tellConflict(session, body) : `Run \`${clashes[0]?.clash.command}\` there.`
      return { state: 'conflict' as const, text: `${found.join(' ')} Nothing was changed. ${outcome}` }
    }
    if (moves.length === 0) return { state: 'current' as const, text: 'It is up to date.' }

    await checkpoints.keep(session, 'update', 'Before an update', await checkpoints.capture(session.worktreeId))
    refuseUnlessFree(session, by)
    const done: string[] = []
    for (const { checkout, move } of moves) {
      await moveBranch(git, checkout, move).catch((cause: unknown) => {
        const hint = done.length > 0 ? `The rest was updated. ${done.join(' ')}` : 'Nothing was changed.'
        throw new SennitError('conflict', `${session.name} could not be updated: ${explain(cause)}`, { hint, cause })
      })
      const left = await submodulesLeft(git, checkout, move)
      const reminder = left.length > 0 ? ` Run \`git submodule update --init\` for ${namesInWords(left)}.` : ''
      done.push(about(checkout, move.text + reminder))
      await surveys.take(checkout.worktree.id)
    }
    // Otherwise the next turn's checkpoint would show what came in as the agent's own edits.
    await checkpoints.keep(session, 'update', 'Updated', await checkpoints.capture(session.worktreeId))
    const text = done.join(' ')
    const notice = `The branch in ${session.worktreePath} was updated. ${text} Read files again before you edit them.`
    for (const { id } of agentsWritingIn(dependencies, session.worktreeId))
      if (id !== by) messages.notify(id, notice, { quiet: true })
    return { state: 'updated' as const, text, ...(moves.some(({ move }) => move.keepAs) && { leftCommitsOut: true }) }
  }

  /** It holds the worktree's checkpoints meanwhile, for which a turn that begins has to wait. */
  async function change(
    session: Session,
    by: string | undefined,
    planFor: (checkout: Checkout) => Promise<UpdatePlan>,
  ) {
    const outcome = await checkpoints.inOrder(session.worktreeId, () => carryOut(session, by, planFor))
    await Promise.all(reposOf(session).map(refreshBehind))
    return { session: session.name, ...outcome }
  }

  async function bringBaseIn(session: Session, { by, ...options }: Request): Promise<UpdateResult> {
    const result = await change(session, by, async (checkout) => {
      const plan = await planner.fromBase(checkout, options)
      // Also when the agent is to merge it by hand, since it may be a commit that no branch of the base holds.
      if (plan) await bases.noteTaken(checkout.worktree, [plan.commit])
      return plan
    })
    if (result.state !== 'conflict')
      for (const { id } of worktrees.groupOf(session.worktreeId)) worktrees.update(id, { baseNote: undefined })
    const warnings = reposOf(session).flatMap((repo) => {
      const project = projects.at(repo)
      return (project && fetchWarningOf(project)) ?? []
    })
    return { ...result, text: [result.text, ...warnings].join(' ') }
  }

  async function updateProject(all: Session[], rebase: boolean): Promise<UpdateResult[]> {
    const repos = [...new Set(all.flatMap(reposOf))]
    await fetchNow(repos)
    await Promise.all(repos.map(refreshBehind))
    const inItsTurn = pLimit(UPDATES_AT_ONCE)
    async function attempt({ id, name }: Session): Promise<UpdateResult[]> {
      const session = sessions.byId(id)
      if (!session?.behind) return []
      const obstacle = obstacleTo(session, undefined)
      if (obstacle) return [{ session: name, state: 'skipped', text: obstacle }]
      return [
        await bringBaseIn(session, { rebase }).catch((error: unknown) => ({
          session: name,
          state: 'failed' as const,
          text: explain(error),
        })),
      ]
    }
    // A stack is updated from the bottom, so that each session gets what the one below it has just taken in.
    const depthOf = ({ worktreeId }: Session) => worktrees.byId(worktreeId)?.basesBelow?.length ?? 0
    const results: UpdateResult[] = []
    for (const depth of [...new Set(all.map(depthOf))].toSorted((a, b) => a - b)) {
      const level = all.filter((session) => depthOf(session) === depth)
      results.push(...(await Promise.all(level.map((session) => inItsTurn(attempt, session)))).flat())
    }
    return results
  }

  return lifetime.of({
    /** Fetches the session's bases and brings them in. A conflict changes nothing, and goes to the agent. */
    async update(session: Session, request: Request = {}): Promise<UpdateResult> {
      refuseUnlessFree(session, request.by)
      await fetchNow(reposOf(session))
      return bringBaseIn(session, request)
    },

    /** Merges any commit into the session's own worktree in the same way, such as what others pushed to its branch. */
    takeIn: (session: Session, incoming: Incoming): Promise<UpdateResult> =>
      change(session, undefined, async (checkout) =>
        checkout.worktree.id === session.worktreeId ? planner.fromCommit(checkout, incoming) : null,
      ),

    /** Moves the session's own branch from `head` to commits that the caller has written. A conflict is an error. */
    moveTo: (session: Session, head: string, move: BranchMove): Promise<UpdateResult> =>
      change(session, undefined, async (checkout) => {
        if (checkout.worktree.id !== session.worktreeId) return null
        const refuse = (cause: string) => new SennitError('conflict', cause, { hint: 'Nothing was changed.' })
        if (checkout.survey.snapshot.head !== head) throw refuse(`${checkout.branch} has just moved.`)
        const conflicts = await uncommittedConflicts(checkout, move)
        if (conflicts) throw refuse(`Uncommitted edits in ${namesInWords(conflicts)} are in the way.`)
        return { ...move, name: move.to, commit: move.to, command: `git reset --keep ${move.to}` }
      }),

    async updateAll(repo: string | undefined, rebase: boolean): Promise<UpdateResult[]> {
      const isWanted = (session: Session) =>
        !session.mirrorOf && session.landing?.state !== 'landed' && worktrees.byId(session.worktreeId)?.kind !== 'main'
      // One session speaks for each worktree: its latest agent, or else a shell.
      const ranked = sessions
        .all()
        .filter(isWanted)
        .toSorted((a, b) => Number(b.isShell) - Number(a.isShell))
      const speakers = [...new Map(ranked.map((session) => [session.worktreeId, session])).values()]
      const repos = repo ? [repo] : projects.all().map(({ path }) => path)
      const each = repos.map((path) =>
        updateProject(
          speakers.filter((session) => session.repo === path),
          rebase,
        ),
      )
      return (await Promise.all(each)).flat()
    },
  })
}

export function updateHandlers({
  updates,
  projects,
  worktrees,
  sessions,
}: {
  sessions: Pick<Sessions, 'get'>
  updates: Updates
  projects: Projects
  worktrees: Worktrees
}) {
  return {
    'session.update'({ rebase, force }, { subject, caller }) {
      if (caller.kind === 'user') return updates.update(subject, { rebase, force })
      const refuse = (cause: string) => new SennitError('forbidden', cause, { hint: 'Ask the user.' })
      if (force) throw refuse('Only a person can rebase a branch that was pushed.')
      if (worktrees.get(subject.worktreeId).kind === 'main')
        throw refuse("The branch of the main checkout is the user's.")
      return updates.update(subject, { rebase, by: caller.session })
    },
    'guest.takeIn': ({ session, ...incoming }) => updates.takeIn(sessions.get(session), incoming),
    'guest.moveTo': ({ session, head, move }) => updates.moveTo(sessions.get(session), head, move),
    'session.updateAll': async ({ repo, rebase }) => updates.updateAll(repo && (await projects.locate(repo)), rebase),
  } satisfies Partial<Handlers>
}
