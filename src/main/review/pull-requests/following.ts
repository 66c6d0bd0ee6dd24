import { explain, SennitError } from '../../../shared/errors'
import type { Worktree } from '../../../shared/project'
import { isOpen, MOST_ROUNDS, sendableOf, type PullRequest } from '../../../shared/pull-request'
import { agentNeedOf, isUnderWay, type Session } from '../../../shared/session'
import { shorten } from '../../../shared/shorten'
import type { Messages } from '../../messages/messages'
import { keyedQueue } from '../../platform/keyed-queue'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import type { Sessions } from '../../sessions/sessions'
import type { Bases } from '../../worktrees/bases/bases'
import { isAncestor } from '../../worktrees/branches'
import { headLogOf } from '../../worktrees/head-log'
import { commandUnderWay } from '../../worktrees/under-way'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Updates } from '../update/updates'
import { concernsOf, conflictKeyOf } from './concerns'
import { introTo, quotedFeedback } from './feedback'
import { asksOf, situationOf, type Ask, type FollowState, type Round } from './follow-states'
import type { Publisher } from './publisher'
import type { ExistingPullRequest, PullRequests } from './pull-requests'
import { changePullRequest } from './query'
import { readRemarks, reviewsToPassOn, type Remark } from './remarks'

/** A matrix of jobs mostly fails for one reason, and each log is long. */
const MOST_CHECKS_QUOTED = 5
/** How long an agent at rest may leave its feedback unread before the user is told. */
const TAKE_IN_MS = 2 * 60_000
const ASK_ACCESS_AGAIN_MS = 2 * 60_000

const INSTRUCTIONS =
  'Make the fixes in your worktree, and say what you changed with describe_work. Do not push: Sennit commits and ' +
  'pushes your fix when your turn ends.'

const failureKeyOf = ({ headCommit }: PullRequest, name: string) => `${headCommit} ${name}`

/** The failures of the present head that the agent has not been given. */
function newFailures(pullRequest: PullRequest, { sentFailures, replacedHead }: FollowState) {
  const isNew = (key: string) => pullRequest.headCommit !== replacedHead && !sentFailures.includes(key)
  return {
    checks: sendableOf(pullRequest).checks.filter(({ name }) => isNew(failureKeyOf(pullRequest, name))),
    hasConflicts: pullRequest.hasConflicts && isNew(conflictKeyOf(pullRequest)),
  }
}

const isNewRemark = ({ sentRemarks, withheld }: FollowState, id: string) =>
  !sentRemarks.includes(id) && !withheld.some((each) => each.id === id && (each.retryAt ?? Infinity) > Date.now())

const mayHaveNewRemarks = (pullRequest: PullRequest, state: FollowState) =>
  [...reviewsToPassOn(pullRequest), ...state.withheld, { id: pullRequest.lastComment }].some(
    ({ id }) => id && isNewRemark(state, id),
  )

/** Whether the rounds so far have put it right. Just after a push, the checks that failed may not have started yet. */
const isInOrder = (pullRequest: PullRequest, { replacedHead, failedChecks }: FollowState) =>
  pullRequest.headCommit !== replacedHead &&
  pullRequest.checksState !== 'pending' &&
  concernsOf(pullRequest).length === 0 &&
  failedChecks.every((name) => pullRequest.checks.some((each) => each.name === name))

/** Turning following on after a stop says that the agent may be started again. */
const wasStoppedByUser = ({ stopReason, changedAt }: Session, { since }: FollowState) =>
  stopReason === 'stopped' && Date.parse(changedAt) > (since ?? 0)

type Dependencies = Pick<Platform, 'git' | 'events'> & {
  worktrees: Worktrees
  bases: Pick<Bases, 'fetchCommit'>
  surveys: Pick<Surveys, 'take'>
  sessions: Pick<Sessions, 'byId'>
  messages: Pick<Messages, 'send' | 'table'>
  updates: Pick<Updates, 'update' | 'takeIn'>
  publisher: Publisher
  pullRequests: PullRequests
}

/**
 * Sees followed pull requests through, in rounds: the agent is given what is new, and when its turn ends its fix is
 * pushed. Each step starts from what is stored, so a restart carries on where the last engine stopped. It never merges.
 */
export function createFollowing(dependencies: Dependencies) {
  const { git, events, worktrees, bases, surveys, sessions, messages, updates, publisher, pullRequests } = dependencies
  const { gh, followStates } = pullRequests
  const lifetime = createLifetime()
  const inTurn = keyedQueue()

  function ask(
    { worktreeId }: Session,
    text: string,
    { trouble, ...changes }: Partial<FollowState> & Pick<Ask, 'trouble'> = {},
  ): void {
    const pullRequest = pullRequests.known(worktrees.get(worktreeId))
    const asks = pullRequest ? { text, situation: situationOf(pullRequest), trouble } : undefined
    followStates.update(worktreeId, { ...changes, asks })
  }

  /** The round stays open, so that what the agent does once the user has helped it is pushed too. */
  const hold = (session: Session, round: Round, text: string) =>
    ask(session, text, { round: { ...round, waitsFor: 'user' } })

  /** Merges what someone else has pushed to the branch. Resolves to false if that went to the agent as a conflict. */
  async function takeInOthers(session: Session, found: ExistingPullRequest, round: Round): Promise<boolean> {
    const { worktree, branch, target, pushOf, pullRequest } = found
    const { path } = worktree
    const { headCommit, number } = pullRequest
    if (await isAncestor(git, path, headCommit, 'HEAD')) return true
    // A merge would bring back the very commits that somebody took out.
    if ((await headLogOf(git, path)).some(({ commit }) => commit === headCommit))
      throw new SennitError('conflict', `Its branch was rewritten, and only a forced push could update #${number}.`)
    // The user has approved only the code that they read, and hooks and the agent would run the rest.
    if (pullRequest.isFromOthersFork)
      throw new SennitError('conflict', `The fork of #${number} has new commits. Read them, and merge them in by hand.`)
    if (round.conflictingHead === headCommit)
      throw new SennitError('conflict', `The agent has not merged what someone else pushed to #${number}.`)
    await bases.fetchCommit(path, target.name, headCommit)
    for (const earlier of [round.head, await pushOf(branch)].filter(Boolean)) {
      if (!(await isAncestor(git, path, earlier, headCommit)))
        throw new SennitError('conflict', `Someone has force-pushed to #${number}. Bring its branch in line by hand.`)
    }
    const { state } = await updates.takeIn(session, { name: `pull request #${number}`, commit: headCommit })
    if (state === 'conflict') followStates.update(worktree.id, { round: { ...round, conflictingHead: headCommit } })
    return state !== 'conflict'
  }

  /** An agent that resolves a conflict may leave the last step of the merge to Sennit, as it does with any commit. */
  async function concludeMerge(worktree: Worktree): Promise<void> {
    const { path } = worktree
    if ((await commandUnderWay(git, path)) !== 'merge' || (await git(path, ['ls-files', '--unmerged']))) return
    await git(path, ['commit', '--quiet', '--no-edit', '--cleanup=strip'], await worktrees.hookOptions(worktree))
  }

  /** GitHub keeps auto-merge on after a push, and would merge a head that nobody has seen. */
  async function stopAutoMerge({ target, pullRequest }: ExistingPullRequest): Promise<void> {
    const { merging, worktreeId, number, headCommit } = pullRequest
    if (merging !== 'auto') return
    followStates.update(worktreeId, { autoMergeHead: headCommit })
    await changePullRequest(gh, target, number, 'disablePullRequestAutoMerge')
  }

  /** Ends a round by pushing what the session has that its pull request lacks. */
  async function push(session: Session, round: Round, { commit }: { commit: boolean }): Promise<void> {
    const { worktreeId } = session
    const found = await pullRequests.existing(worktrees.get(worktreeId))
    const { pullRequest, worktree, branch, pushOf } = found
    if (!isOpen(pullRequest) || !isFree(session)) return
    // If that fails, publishing refuses the unfinished merge and says so.
    if (commit) await concludeMerge(worktree).catch(logFailure('Concluding a merge'))
    const { uncommitted, snapshot } = await surveys.take(worktreeId)
    if (!isFree(session)) return
    const hasWork =
      (commit && uncommitted) || !(await isAncestor(git, worktree.path, snapshot.head, pullRequest.headCommit))
    if (hasWork) {
      try {
        if (!(await takeInOthers(session, found, round))) return
        await stopAutoMerge(found)
        await publisher.publish(session, { commit, unattended: true, onlyPush: true, subject: round.subject })
      } catch (error) {
        // A push is also refused when someone else's has just come first, and the next step takes that in.
        const now = await pullRequests.existing(worktree)
        if (now.pullRequest.headCommit !== pullRequest.headCommit) return stepSoon(worktreeId)
        return hold(session, round, `Its fix was not pushed. ${shorten(explain(error), 500)}`)
      }
    } else if (pullRequest.headCommit === round.head && round.waitsFor === 'turn') {
      const text = `The agent was given the feedback on #${pullRequest.number}, and changed nothing.`
      if (concernsOf(pullRequest).length > 0) return hold(session, round, text)
      // On an approved pull request, a remark that led to no change was most likely a word of thanks.
      if (pullRequest.decision !== 'approved') return ask(session, text, { round: undefined })
    }
    const isReplaced = hasWork && (await pushOf(branch)) !== pullRequest.headCommit
    const replacedHead = isReplaced ? pullRequest.headCommit : undefined
    followStates.update(worktreeId, { round: undefined, asks: undefined, replacedHead })
  }

  /** Whether it is still followed, and its agent at rest with nothing waiting for it. That can change at each `await`. */
  function isFree({ id, worktreeId }: Session): boolean {
    const session = sessions.byId(id)
    if (!session || followStates.get(worktreeId)?.sessionId !== id) return false
    return !isUnderWay(session) && !agentNeedOf(session) && !messages.table.latestWaking(id)
  }

  async function endRound(session: Session, round: Round): Promise<void> {
    if (session.finished || round.waitsFor === 'nothing') return push(session, round, { commit: true })
    hold(session, round, 'Its turn ended before it had finished, so nothing was pushed.')
  }

  /** Reads what people have written, notes what is not to be passed on, and returns the rest. */
  async function newRemarks({ target, pullRequest }: ExistingPullRequest, state: FollowState): Promise<Remark[]> {
    if (!mayHaveNewRemarks(pullRequest, state)) return []
    const remarks = await readRemarks(gh, target, pullRequest, (id) => isNewRemark(state, id))
    const held = remarks.flatMap(({ id, author, text, isUnsure }) =>
      text ? [] : { id, author, retryAt: isUnsure ? Date.now() + ASK_ACCESS_AGAIN_MS : undefined },
    )
    const withheld = [...state.withheld.filter(({ id }) => !isNewRemark(state, id)), ...held]
    followStates.update(pullRequest.worktreeId, { withheld })
    return remarks.filter(({ text }) => text)
  }

  const hasEdits = async ({ worktreeId }: Session) => (await surveys.take(worktreeId)).uncommitted

  async function beginRound(session: Session, state: FollowState): Promise<void> {
    const { id, worktreeId } = session
    const found = await pullRequests.existing(worktrees.get(worktreeId))
    const { pullRequest, target } = found
    if (!isOpen(pullRequest)) return
    const { number, headCommit } = pullRequest
    const { checks, hasConflicts } = newFailures(pullRequest, state)
    const remarks = await newRemarks(found, state)
    if ((checks.length === 0 && !hasConflicts && remarks.length === 0) || !isFree(session)) return
    const subject =
      checks.length > 0 ? 'Fix the failed checks' : remarks.length > 0 ? 'Address the review' : 'Resolve the conflicts'
    const round: Round = { head: headCommit, startedAt: Date.now(), subject, waitsFor: 'turn' }
    if (state.rounds >= MOST_ROUNDS)
      return hold(session, round, `The agent has had ${MOST_ROUNDS} rounds on #${number} without success.`)
    if (wasStoppedByUser(session, state))
      return ask(session, `You stopped its agent, so the feedback on #${number} was not passed on.`)
    // Edits that no round has made may be the user's own, and a fix is pushed with nobody looking.
    if (!state.round && !state.takesEdits && (await hasEdits(session))) {
      const text = `Uncommitted edits would be pushed to #${number} with the fix. Commit or remove them, or try again to include them.`
      return ask(session, text, { trouble: 'edits' })
    }

    const quotedIds = checks.slice(0, MOST_CHECKS_QUOTED).map((check) => check.id)
    const logs = quotedIds.length > 0 ? await quotedFeedback(gh, target, quotedIds) : []
    if (!isFree(session)) return
    const sentFailures = state.sentFailures.filter((key) => key.includes(headCommit))
    // The round is stored first, so that whatever the agent is given from here on has its fix pushed.
    followStates.update(worktreeId, { round, rounds: state.rounds + 1, asks: undefined, takesEdits: false })
    let isAgentAtWork = false
    try {
      isAgentAtWork = !(await takeInOthers(session, found, round))
      if (hasConflicts && !isAgentAtWork) {
        isAgentAtWork = (await updates.update(session)).state === 'conflict'
        sentFailures.push(conflictKeyOf(pullRequest))
        followStates.update(worktreeId, { sentFailures })
      }
    } catch (error) {
      const text = `The feedback on #${number} was not passed on. ${shorten(explain(error), 500)}`
      return ask(session, text, { round: undefined, rounds: state.rounds, trouble: 'lasting' })
    }
    if (checks.length + remarks.length === 0) return isAgentAtWork ? undefined : push(session, round, { commit: false })

    const more =
      checks.length > logs.length ? [`${checks.length - logs.length} more failed. get_checks names them.`] : []
    const body = [introTo(number), INSTRUCTIONS, ...remarks.map(({ text }) => text), ...logs, ...more].join('\n\n')
    const sent = {
      sentFailures: [...sentFailures, ...checks.map(({ name }) => failureKeyOf(pullRequest, name))],
      sentRemarks: [...state.sentRemarks, ...remarks.map((remark) => remark.id)],
      failedChecks: [...new Set([...state.failedChecks, ...checks.map(({ name }) => name)])],
    }
    const alongside = () => followStates.update(worktreeId, sent)
    await messages.send({ from: 'sennit', fromId: null, body }, [{ id, name: session.name }], { alongside })
  }

  /** With nothing new to pass on, it notes a success, or says that a failure is being left as it is. */
  function rest(session: Session, pullRequest: PullRequest, state: FollowState): void {
    const { number, headCommit } = pullRequest
    const isFailing = concernsOf(pullRequest).some(({ status }) => status !== 'changes requested')
    if (isInOrder(pullRequest, state)) followStates.update(session.worktreeId, { rounds: 0, failedChecks: [] })
    else if (isFailing && headCommit !== state.replacedHead && !asksOf(state, pullRequest))
      ask(session, `There is nothing new on #${number} to give the agent.`)
  }

  async function step(session: Session, state: FollowState, pullRequest: PullRequest): Promise<void> {
    const { id, worktreeId } = session
    const { round } = state
    if (isUnderWay(session))
      return round && followStates.update(worktreeId, { round: { ...round, waitsFor: 'turn' }, asks: undefined })
    const { checks, hasConflicts } = newFailures(pullRequest, state)
    const hasNews = checks.length > 0 || hasConflicts || mayHaveNewRemarks(pullRequest, state)
    if (messages.table.latestWaking(id)) {
      const since = Math.max(round?.startedAt ?? 0, Date.parse(session.changedAt))
      if ((round || hasNews) && Date.now() - since > TAKE_IN_MS)
        ask(session, 'Its agent has not taken in its messages.')
      return
    }
    if (agentNeedOf(session)) return
    if (round && round.waitsFor !== 'user') return endRound(session, round)
    const asks = asksOf(state, pullRequest)
    // The user has pushed, or the trouble has gone by itself.
    if (round && !asks && (round.head !== pullRequest.headCommit || isInOrder(pullRequest, state)))
      return followStates.update(worktreeId, { round: undefined })
    if (!hasNews) return rest(session, pullRequest, state)
    const isBlocked =
      state.asks?.trouble === 'lasting' ||
      state.rounds >= MOST_ROUNDS ||
      wasStoppedByUser(session, state) ||
      (state.asks?.trouble === 'edits' && (await hasEdits(session)))
    if (!(asks && isBlocked)) await beginRound(session, state)
  }

  const awaitingStep = new Set<string>()
  /** The worktrees whose step is running. The answers that a step itself asks GitHub for must not set off another. */
  const stepping = new Set<string>()

  async function stepNow(worktreeId: string): Promise<void> {
    awaitingStep.delete(worktreeId)
    const [state, worktree] = [followStates.get(worktreeId), worktrees.byId(worktreeId)]
    const [session, pullRequest] = [state && sessions.byId(state.sessionId), worktree && pullRequests.known(worktree)]
    if (!state || !session || !pullRequest || !isOpen(pullRequest) || lifetime.signal.aborted) return
    stepping.add(worktreeId)
    try {
      await step(session, state, pullRequest)
      if (followStates.get(worktreeId)?.asks?.trouble === 'passing')
        followStates.update(worktreeId, { asks: undefined })
    } catch (error) {
      if (!(error instanceof SennitError)) logFailure(`Following #${pullRequest.number}`)(error)
      const text = `Following #${pullRequest.number} is held up. ${shorten(explain(error), 500)}`
      if (!asksOf(state, pullRequest)) ask(session, text, { trouble: 'passing' })
    } finally {
      stepping.delete(worktreeId)
    }
  }

  function stepSoon(worktreeId: string): void {
    if (!followStates.get(worktreeId) || awaitingStep.has(worktreeId)) return
    awaitingStep.add(worktreeId)
    inTurn(worktreeId, () => stepNow(worktreeId)).catch(logFailure('Following a pull request'))
  }

  const stepUnlessOwn = (worktreeId: string) => stepping.has(worktreeId) || stepSoon(worktreeId)
  events.onLocal('pull-requests:read', (worktreeIds) => worktreeIds.forEach(stepUnlessOwn), lifetime)
  events.onLocal('pull-requests:following', stepSoon, lifetime)
  events.on((event) => 'session' in event && stepSoon(event.session.worktreeId), lifetime)

  return lifetime.of({})
}
