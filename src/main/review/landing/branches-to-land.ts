import { SennitError } from '../../../shared/errors'
import { namesInWords, type LeftOut } from '../../../shared/left-out'
import type { Worktree } from '../../../shared/project'
import { isUnderWay, stateOf, type Session } from '../../../shared/session'
import type { Git } from '../../platform/git'
import { stepsTo } from '../../platform/inside'
import type { Peers } from '../../platform/peers'
import type { Sessions } from '../../sessions/sessions'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import { commitAll, refuseMidConflict } from '../changes/commit'
import { refuseStrangersCode } from './hosts'
import type { Outcomes } from './outcomes'
import { branchToMove, type Target } from './start'

type Dependencies = {
  git: Git
  peers: Peers
  worktrees: Worktrees
  surveys: Surveys
  outcomes: Pick<Outcomes, 'isOnBase'>
}

const LOOK_AGAIN = 'Look at its changes, and land again.'

/** What a session has to land in one repository. */
export interface BranchToLand extends Target {
  branch: string
  /** Its own work is the commits after `forkPoint`, up to `head`. */
  forkPoint: string
  head: string
  /** The base has its work already, perhaps under other commits. */
  isOnBase: boolean
  /** The commits of the base when that was found. */
  baseTips: string[]
  /** Whether it changes sennit.toml, which may name the check. */
  changesCommands: boolean
  /** The session's worktree, and the files it had when the landing began. */
  worktreeId: string
  path: string
  tree: string
  leftOut: LeftOut[]
}

export function landableSession(sessions: Pick<Sessions, 'byId' | 'inWorktree'>, { id, name }: Session): Session {
  const session = sessions.byId(id)
  if (!session) throw new SennitError('not-found', `${name} was deleted.`)
  const busy = sessions.inWorktree(session.worktreeId).find((each) => !each.mirrorOf && isUnderWay(each))
  if (!busy) return session
  throw new SennitError(
    'conflict',
    `${busy.name} is ${stateOf(busy)}${busy.id === id ? '' : ' in the same worktree'}.`,
    {
      hint: 'Wait until it is done, or stop it.',
    },
  )
}

/** A session that changed during its check would be shown as landed, and offered for deletion, with work left over. */
export async function refuseIfChanged(surveys: Surveys, { name }: Session, branches: BranchToLand[]): Promise<void> {
  for (const { worktreeId, base, head, tree } of branches) {
    const { snapshot: now, against } = await surveys.take(worktreeId)
    if (now.head !== head || now.tree !== tree)
      throw new SennitError('conflict', `${name} changed during the check.`, { hint: 'Land again.' })
    if (branchToMove(against) !== base)
      throw new SennitError('conflict', `${base} is no longer the base of ${name}.`, { hint: 'Land again.' })
  }
}

/** By worktree id, the tree of the files that the user meant to land. */
export type IntendedTrees = Map<string, string>

export async function filesNow(worktrees: Worktrees, surveys: Surveys, session: Session) {
  const trees: IntendedTrees = new Map()
  for (const { id } of worktrees.groupOf(session.worktreeId)) trees.set(id, (await surveys.take(id)).snapshot.tree)
  return trees
}

/** What a session has to land, in its own repository and those it includes. With a message, edits are committed first. */
export async function branchesToLand(
  { git, peers, worktrees, surveys, outcomes }: Dependencies,
  { name, worktreeId }: Session,
  { message, intended }: { message: (() => Promise<string>) | null; intended: IntendedTrees },
  cancelled: AbortSignal,
): Promise<BranchToLand[]> {
  async function branchIn(worktree: Worktree): Promise<BranchToLand> {
    const { id, path, branch } = worktree
    const repo = worktrees.repoOf(worktree) ?? path
    refuseStrangersCode(worktree)
    const before = await surveys.take(id)
    const { uncommitted, against: itsBase } = before
    const base = branchToMove(itsBase)
    if ((intended.get(id) ?? before.snapshot.tree) !== before.snapshot.tree)
      throw new SennitError('conflict', `${name} changed after you chose to land it.`, { hint: LOOK_AGAIN })
    if (before.snapshot.obstacle) throw new SennitError('conflict', before.snapshot.obstacle)
    await refuseMidConflict(git, path)
    if (!base) {
      const what = itsBase.isGone ? 'is gone' : 'is not a branch'
      throw new SennitError('invalid-input', `${name} started from ${itsBase.name}, which ${what}.`, {
        hint: `Open a pull request with \`sennit pr ${name}\`.`,
      })
    }
    if (branch === base)
      throw new SennitError('invalid-input', `${name} works on ${base} itself, so there is nothing to merge.`)
    if (uncommitted && !message)
      throw new SennitError('conflict', `${name} has uncommitted edits.`, {
        hint: 'Commit them, or land with --commit.',
      })
    cancelled.throwIfAborted()
    if (uncommitted && message) await commitAll({ git, worktrees, peers }, worktree, await message())
    const after = uncommitted ? await surveys.take(id) : before
    // A submodule whose edits were committed is now listed itself.
    const listed = new Set(before.files.flatMap((file) => [...stepsTo(file.path), file.oldPath]))
    const added = after.files.flatMap((file) => (listed.has(file.path) ? [] : file.path))
    if (added.length > 0)
      throw new SennitError('conflict', `A commit hook also committed ${namesInWords(added)}.`, { hint: LOOK_AGAIN })
    const { head, tree, leftOut } = after.snapshot
    const changesCommands = after.files.some((file) => [file.path, file.oldPath].includes('sennit.toml'))
    const { forkPoint, against } = after
    const work = { forkPoint, head, changesCommands, isOnBase: await outcomes.isOnBase(id), baseTips: against.tips }
    const remoteName = itsBase.local ? undefined : itsBase.upstream?.name
    return { repo, base, remoteName, branch: branch ?? name, ...work, worktreeId: id, path, tree, leftOut }
  }
  const branches: BranchToLand[] = []
  for (const worktree of worktrees.groupOf(worktreeId)) branches.push(await branchIn(worktree))
  return branches
}
