import { explain } from '../../../shared/errors'
import type { Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import { newId } from '../../platform/ids'
import type { Lifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import type { Platform } from '../../platform/platform'
import { records } from '../../platform/records'
import type { Ending } from '../../platform/run-to-end'
import type { Sessions } from '../../sessions/sessions'
import { commitOf } from '../../worktrees/branches'
import type { Setup } from '../../worktrees/setup/setup'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Changes } from '../changes/changes'
import { checkResult, clearScratch, endProcessesOf, scratchIn, type Scratch } from './check'
import { betweenTurns, hostOf, refuseBusyHost } from './hosts'
import { liveOutput } from './live-output'
import { changing, moveBase, moveBases, refuseObstacles, waitUntilFree, type BaseMove } from './move-base'
import { showProgress, type UnderWay } from './under-way'

/** Each time a base or its upstream moves during the check, the merge and the check are done again. */
export const MOST_ATTEMPTS = 3
/** The git that was moving a base outlives the engine, and is left this long to finish. */
const LEFT_OVER_GIT_MS = 3000

/** An attempt is saved before anything is made or moved, so that after a crash it can be finished or cleared up. */
interface SavedAttempt extends Scratch {
  id: string
  moves: BaseMove[]
  /** Whose work it lands. Version 0.1.0 saved one `sessionId` instead. */
  sessionIds?: string[]
  sessionId?: string
  isChecked?: boolean
}

interface Attempt {
  /** Those who wait for it, and see its output. */
  landings: UnderWay[]
  /** One of them. They all work in the same repositories. */
  session: Session
  moves: BaseMove[]
  /** The check of each move's repository. */
  commands: (string | null)[]
  /** Shown before the check's output. */
  notes: string[]
  signal: AbortSignal
  /** Asked once the check has passed: whether the result is still the one that is wanted. */
  isCurrent: () => Promise<boolean>
  onMoved?: () => Promise<void>
}

/** A check that failed, or the reason why it could not be run on this result. */
export type Failure = Ending | { refusal: string }

export type Attempts = ReturnType<typeof createAttempts>

/** Checks a merged result, and moves the bases to it if it passes. */
export function createAttempts(
  dependencies: Pick<Platform, 'db' | 'git' | 'paths' | 'environment'> & {
    worktrees: Worktrees
    setup: Setup
    sessions: Pick<Sessions, 'all' | 'inWorktree' | 'showOnCard'>
    changes: Pick<Changes, 'checkpoints'>
    messages: Pick<Messages, 'notify'>
  },
  lifetime: Lifetime,
) {
  const { db, git, paths } = dependencies
  const saved = records<SavedAttempt>(db, 'landings')
  const tipOf = ({ repo, base }: BaseMove) => commitOf(git, repo, `refs/heads/${base}`)

  async function failureOf({ landings, session, commands, notes, signal }: Attempt, scratch: Scratch) {
    if (!commands.some(Boolean)) return null
    const output = liveOutput()
    const shown = { sessions: landings.map((each) => each.session.name), output }
    for (const landing of landings) landing.joinRun(shown)
    for (const note of notes) output.write(`${note}\n`)
    try {
      const ending = await checkResult(dependencies, session, scratch, { commands, signal, output })
      return ending.succeeded ? null : ending
    } catch (error) {
      return { refusal: explain(error) }
    } finally {
      output.end()
    }
  }

  /** What has got in the way during the check is found again by the next merge, which can tell whose obstacle it is. */
  async function canMove(moves: BaseMove[]): Promise<boolean> {
    for (const move of moves) if ((await tipOf(move)) !== move.from) return false
    const looks = await Promise.allSettled(changing(moves).map((move) => refuseObstacles(git, move)))
    return looks.every(({ status }) => status === 'fulfilled')
  }

  /** Resolves to `outdated` if the result passed but is no longer the one to land, and rejects when it is cancelled. */
  async function run(attempt: Attempt): Promise<'moved' | 'outdated' | Failure> {
    const { landings, moves, signal } = attempt
    const hosts = changing(moves).flatMap((move) => hostOf(dependencies, move) ?? [])
    for (const host of hosts) refuseBusyHost(dependencies, host)
    const id = newId()
    const sessionIds = landings.filter((each) => each.isPending()).map((each) => each.session.id)
    const record = { id, sessionIds, ...scratchIn(paths, id, moves), moves }
    saved.put(record)
    const interrupt = () => void endProcessesOf(record).catch(logFailure('Cancelling a landing'))
    signal.addEventListener('abort', interrupt)
    try {
      const failure = await failureOf(attempt, record)
      signal.throwIfAborted()
      if (failure) return failure
      for (const move of changing(moves)) {
        const onWait = () =>
          showProgress(dependencies.sessions, landings, `Waiting for a rebase or bisect of ${move.base}.`)
        await waitUntilFree(git, move, { onWait, cancelled: signal })
      }
      if (!(await attempt.isCurrent()) || !(await canMove(moves))) return 'outdated'
      await betweenTurns(dependencies, hosts, () => {
        // From here on it is too late to cancel, since the bases must move together.
        signal.throwIfAborted()
        saved.put({ ...record, isChecked: true })
        return moveBases(git, changing(moves))
      })
      await attempt.onMoved?.()
      return 'moved'
    } finally {
      signal.removeEventListener('abort', interrupt)
      await clearScratch(dependencies, record).catch(logFailure('Clearing up after a landing'))
      saved.delete(id)
    }
  }

  type OnLanded = (sessionId: string, base: string) => Promise<void>

  /** If one of its bases had already moved, the others are moved too. */
  async function recover(attempt: SavedAttempt, onLanded: OnLanded): Promise<void> {
    if (attempt.isChecked) {
      await new Promise<void>((resolve) => lifetime.after(LEFT_OVER_GIT_MS, resolve))
      const moving = await Promise.all(
        changing(attempt.moves).map(async (move) => ({ ...move, tip: await tipOf(move) })),
      )
      if (moving.some(({ tip, to }) => tip === to)) {
        for (const move of moving.filter(({ tip, from }) => tip === from)) {
          await waitUntilFree(git, move)
          await moveBase(git, move)
        }
        for (const id of attempt.sessionIds ?? [attempt.sessionId ?? '']) await onLanded(id, moving[0]?.base ?? '')
      }
    }
    await clearScratch(dependencies, attempt)
    saved.delete(attempt.id)
  }

  return {
    run,
    /** Ends the attempts that a crash cut off. */
    recover: (onLanded: OnLanded) =>
      Promise.all(saved.all().map((attempt) => recover(attempt, onLanded).catch(logFailure('Repairing a landing')))),
  }
}
