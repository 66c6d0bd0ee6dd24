import { once } from 'node:events'
import { counted } from '../../../shared/counted'
import { SennitError } from '../../../shared/errors'
import type { Landing } from '../../../shared/session'
import { gitWith } from '../../platform/git'
import { newId } from '../../platform/ids'
import type { Platform } from '../../platform/platform'
import { MARK_VARIABLE } from '../../platform/processes'
import { endMarked } from '../../platform/run-to-end'
import type { Sessions } from '../../sessions/sessions'
import type { Bases } from '../../worktrees/bases/bases'
import { treeOf } from '../../worktrees/branches'
import type { Projects } from '../../worktrees/projects'
import type { Setup } from '../../worktrees/setup/setup'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Descriptions } from '../wording/descriptions'
import { MOST_ATTEMPTS, type Attempts, type Failure } from './attempts'
import { branchesToLand, landableSession, refuseIfChanged } from './branches-to-land'
import { hostOf } from './hosts'
import { notLanded, type Outcomes } from './outcomes'
import { earlierCommitsOf, pushBases, targetsToPush } from './push'
import { fetchRepos, startInWords, startOf, type Start, type Target } from './start'
import { leftOutOf, mergeInOrder, type Member, type Trial } from './trial'
import { showProgress, type UnderWay } from './under-way'

interface BatchDependencies extends Pick<Platform, 'git' | 'environment' | 'peers'> {
  projects: Projects
  worktrees: Worktrees
  surveys: Surveys
  bases: Bases
  setup: Setup
  descriptions: Pick<Descriptions, 'commitMessage'>
  sessions: Pick<Sessions, 'all' | 'byId' | 'inWorktree' | 'showOnCard'>
  attempts: Attempts
  outcomes: Pick<Outcomes, 'hasEverLanded' | 'isOnBase'>
  /** Does all that follows from a session's work having reached its base, and words the outcome. */
  landed: (sessionId: string, base: string, remarks: string[]) => Promise<Landing>
}

const pending = (members: Member[]) => members.filter(({ landing }) => landing.isPending())

/** Commits a session's edits. That runs the user's hooks, which can hang as a check can. */
async function prepare(dependencies: BatchDependencies, landing: UnderWay): Promise<Member> {
  const { git, sessions, descriptions } = dependencies
  const { options, signal } = landing
  const intended = await landing.intended
  signal.throwIfAborted()
  const session = landableSession(sessions, landing.session)
  showProgress(sessions, [landing], 'Merging and checking.')
  let wording: Promise<string> | undefined
  // A push publishes the message before anyone has read it.
  const unattended = options.unattended || options.push
  const words = async () => options.message ?? (wording ??= descriptions.commitMessage(session, { unattended }))
  const mark = `committing-${newId()}.`
  const marked = { ...dependencies, git: gitWith(git, { [MARK_VARIABLE]: mark }) }
  const work = branchesToLand(marked, session, { message: options.commit ? words : null, intended }, signal)
  const cancelled = once(signal, 'abort').then(() => Promise.reject(signal.reason))
  try {
    return { landing, session, branches: await Promise.race([work, cancelled]) }
  } finally {
    if (signal.aborted) await endMarked(mark)
  }
}

function outcomeOf(failure: Failure, [start]: Start[]): Landing {
  if ('refusal' in failure) return notLanded('refused', failure.refusal)
  const base = start && startInWords(start)
  return notLanded('check-failed', `The check ${failure.how} on a trial merge with ${base}.\n${failure.tail}`)
}

/** Says so when the base is another session's branch, since the work then has further to go. */
function hostRemarks(dependencies: BatchDependencies, target: Target | undefined): string[] {
  const { session, worktree } = (target && hostOf(dependencies, target)) ?? {}
  return session && worktree?.base
    ? [`That is the branch of session ${session.name}, so it reaches ${worktree.base} only with that.`]
    : []
}

/**
 * Lands sessions that have the same bases, and agree on whether to push. They are checked together. After a failure the
 * first half is checked, and lands if it passes, and so on until one session is left to blame. Each round starts afresh
 * from the bases, so a member can leave at any time. `staleness` are sentences on upstreams that could not be fetched.
 */
export async function landBatch(
  dependencies: BatchDependencies,
  landings: UnderWay[],
  staleness: string[],
): Promise<void> {
  const { git, sessions, attempts } = dependencies
  const members: Member[] = []
  for (const landing of landings)
    await landing.during(prepare(dependencies, landing)).then((member) => members.push(member), landing.refuse)
  const targets = members[0]?.branches ?? []
  const base = targets[0]?.base ?? ''
  for (const { landing, branches } of members)
    if (branches.some((branch, index) => branch.base !== targets[index]?.base))
      landing.refuse(new SennitError('conflict', 'A base changed while it waited.', { hint: 'Land again.' }))
  const isPushing = landings.some(({ options }) => options.push)

  /** The smallest group known to fail, and the files that it failed on. */
  let failed: { members: Member[]; files: string; failure: Failure } | undefined
  /** Sessions blamed since the last pass. When the base itself is broken, halving would only add runs. */
  let blamedInARow = 0
  let restarts = 0

  /** Ends the landing of each member that has changed since its work was merged, and tells whether none has. */
  async function areUnchanged(checked: Member[]): Promise<boolean> {
    for (const { landing, session, branches } of checked) {
      try {
        await refuseIfChanged(dependencies.surveys, landableSession(sessions, session), branches)
      } catch (error) {
        landing.refuse(error)
      }
    }
    return pending(checked).length === checked.length
  }

  /** Looking just before the base moves sends a conflict with a teammate's push to the agent, and not to the user. */
  async function areUpstreamsUnmoved(starts: Start[]): Promise<boolean> {
    await fetchRepos(dependencies.bases, targets)
    const now = await Promise.all(targets.map((target) => startOf(dependencies, target)))
    return now.every(({ to }, index) => to === starts[index]?.to)
  }

  async function checkAndMove(trial: Trial, starts: Start[], notes: string[]): Promise<void> {
    const { members: group, moves } = trial
    const [first] = group
    if (!first) return
    const files = (await Promise.all(moves.map(({ repo, to }) => treeOf(git, repo, to)))).join()
    const together = group.map(({ landing }) => landing)
    const commands = starts.map(({ check }) => check)
    const common = [
      ...hostRemarks(dependencies, targets[0]),
      ...(commands.some(Boolean) ? [] : ['No check is set, so none ran.']),
      ...new Set(starts.flatMap(({ takenIn }) => (takenIn ? `It took in ${takenIn} first.` : []))),
    ]
    const isKnownToFail =
      group.length === 1 && failed?.files === files && failed.members.at(-1)?.landing === first.landing
    const result =
      failed && isKnownToFail
        ? failed.failure
        : await attempts.run({
            landings: together,
            session: first.session,
            moves,
            commands,
            notes,
            signal: AbortSignal.any(together.map(({ signal }) => signal)),
            isCurrent: async () =>
              (!isPushing || !commands.some(Boolean) || (await areUpstreamsUnmoved(starts))) && areUnchanged(group),
            async onMoved() {
              for (const { landing, session, remarks } of group)
                landing.arrive(await dependencies.landed(session.id, base, [...common, ...staleness, ...remarks]))
            },
          })
    if (result === 'moved') {
      restarts = blamedInARow = 0
    } else if (result === 'outdated') {
      const message = `${base}${isPushing ? ' or its upstream' : ''} kept moving during the check.`
      if (pending(group).length === group.length && ++restarts >= MOST_ATTEMPTS)
        throw new SennitError('conflict', message, { hint: 'Land again.' })
    } else if (group.length > 1) {
      failed = { members: group, files, failure: result }
    } else {
      first.landing.end(outcomeOf(result, starts))
      failed = undefined
      blamedInARow++
    }
  }

  async function settleRedundant(member: Member): Promise<void> {
    const { landing, session } = member
    const saying = (text: string) => [text, ...leftOutOf(member)].join(' ')
    if (!(await dependencies.outcomes.hasEverLanded(session)))
      return landing.end(notLanded('refused', saying(`${session.name} has nothing that ${base} lacks.`)))
    landing.arrive({ state: 'landed', text: saying(`It has already landed on ${base}.`) })
  }

  async function pushAndConclude(
    { members: merged, redundant }: Trial,
    wanted: Target[],
    notes: string[],
  ): Promise<void> {
    const landed = [...merged, ...redundant].filter(({ landing }) => landing.isOpen() && !landing.isPending())
    const [first] = landed
    if (!first) return
    const waiting = landed.map(({ landing }) => landing)
    if (!isPushing) return waiting.forEach((landing) => landing.conclude())
    showProgress(sessions, waiting, `Landed on ${base}. Pushing it.`)
    const push = { landings: waiting, session: first.session, targets, wanted }
    const { pushed, text } = await pushBases(dependencies, push)
    for (const landing of waiting) landing.conclude({ pushed, text: [text, ...(pushed ? notes : [])].join(' ') })
  }

  async function playRound(): Promise<void> {
    const starts = await Promise.all(targets.map((target) => startOf(dependencies, target)))
    const suspects = pending(failed?.members ?? [])
    const trial =
      suspects.length > 0
        ? await mergeInOrder(git, starts, suspects, Math.ceil(suspects.length / 2))
        : await mergeInOrder(git, starts, members, blamedInARow > 1 ? 1 : Infinity)
    const together = trial.members.map(({ landing }) => landing)
    const others = together.length - 1
    const aside = landings.filter((landing) => !together.includes(landing))
    showProgress(sessions, aside, 'Waiting to land.', 'queued')
    showProgress(
      sessions,
      together,
      `Merging and checking${others > 0 ? ` with ${counted(others, 'other session')}` : ''}.`,
    )
    for (const member of trial.redundant) await settleRedundant(member)

    const wanted = isPushing ? await targetsToPush(dependencies, targets, trial) : []
    const notes = (await Promise.all(wanted.map((target) => earlierCommitsOf(dependencies, target)))).flat()
    const step = checkAndMove(trial, starts, notes)
    for (const landing of together) void landing.during(step)
    await step.catch((error: unknown) => {
      // A cancel ends the check for the whole group, whose other members go into the next round.
      if (together.every((landing) => landing.isOpen())) for (const landing of together) landing.refuse(error)
    })
    await pushAndConclude(trial, wanted, notes)
  }

  while (pending(members).length > 0) await playRound()
}
