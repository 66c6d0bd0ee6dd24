import { join } from 'node:path'
import type { Rewound } from '../../../shared/contract/changes'
import { explain, SennitError } from '../../../shared/errors'
import { leftOutInWords, namesInWords } from '../../../shared/left-out'
import type { Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import type { Git } from '../../platform/git'
import { isInside } from '../../platform/inside'
import type { Sessions } from '../../sessions/sessions'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { RepoCheckpoint } from './capture'
import type { CheckpointRecord, Checkpoints } from './checkpoints'
import { refuseMidConflict } from './commit'
import { prepareRewind, rewind, writtenBy } from './rewind'
import { onlySetAside, planRewind, planUndo, type RewindPlan, type SavedFiles } from './rewind-plan'
import { agentsWritingIn, isInTurn } from './turns'

/** What is to happen in one repository of a worktree. */
interface RewindStep {
  now: RepoCheckpoint
  checkout: string
  plan: RewindPlan
}

/** The files that a worktree is to have, and the words for that. */
export interface Goal {
  /** Of the checkpoint that keeps what goes. */
  title: string
  /** Follows the session's name in a message to the user. */
  done: string
  /** For the agents that work there. */
  notice: string
  /** The files for one repository, and after them what each later going back has saved. None leaves it as it is. */
  filesFor(this: void, now: RepoCheckpoint): Promise<SavedFiles[]>
}

type Dependencies = {
  git: Git
  worktrees: Worktrees
  surveys: Surveys
  sessions: Pick<Sessions, 'all'>
  messages: Pick<Messages, 'notify'>
  checkpoints: Checkpoints
}

const isEmpty = (steps: RewindStep[]) => steps.every(({ plan }) => plan.aside.length + writtenBy(plan).length === 0)

const sentence = (names: string[], words: (list: string) => string) =>
  names.length > 0 ? [words(namesInWords(names))] : []

export function createRestorer({ git, worktrees, surveys, sessions, messages, checkpoints }: Dependencies) {
  const savedIn = (record: CheckpointRecord, { worktreeId }: RepoCheckpoint) =>
    record.parts.flatMap((part) =>
      part.worktreeId === worktreeId ? { ...part, folder: checkpoints.folderOf(record.id, worktreeId) } : [],
    )

  const agentsIn = (worktreeId: string) => agentsWritingIn({ worktrees, sessions }, worktreeId)

  function refuseWhileWorking(worktreeId: string): void {
    const busy = agentsIn(worktreeId).find(isInTurn)
    if (!busy) return
    throw new SennitError('conflict', `${busy.name} is in the middle of a turn in this worktree.`, {
      hint: `Let it finish, interrupt it, or run \`sennit stop ${busy.name}\`.`,
    })
  }

  /** Once the new files are ready, `keep` makes the checkpoint that saves what they replace. */
  const carryOut = (steps: RewindStep[], keep: () => Promise<CheckpointRecord>) =>
    checkpoints.inTemporaryFolder(async (incoming) => {
      for (const { now, checkout, plan } of steps)
        await prepareRewind(checkpoints.storeOf(now.repo), checkout, plan, join(incoming, now.worktreeId))
      const undo = await keep()
      for (const { now, checkout, plan } of steps) {
        surveys.takeSoon(now.worktreeId)
        await rewind(checkout, plan, join(incoming, now.worktreeId), checkpoints.folderOf(undo.id, now.worktreeId))
        surveys.takeSoon(now.worktreeId)
      }
      return undo
    })

  /** Puts the files back as they were before a going back that did not finish. It can itself be cut off, and done again. */
  async function takeBack(record: CheckpointRecord): Promise<void> {
    const steps = (await checkpoints.capture(record.worktreeId)).flatMap((now) =>
      savedIn(record, now).map((saved) => {
        const checkout = worktrees.get(now.worktreeId).path
        return { now, checkout, plan: planUndo(checkout, saved, saved.writing ?? []) }
      }),
    )
    const parts = steps.map(({ now, plan }) => ({ ...now, aside: plan.aside }))
    const owner = { id: record.sessionId, name: record.by, worktreeId: record.worktreeId }
    if (!isEmpty(steps)) await carryOut(steps, () => checkpoints.keep(owner, 'restore', 'Part of the way back', parts))
    checkpoints.markFinished(record)
  }

  async function stepFor(now: RepoCheckpoint, { filesFor }: Goal) {
    const context = checkpoints.contextOf(now)
    const { checkout } = context
    for (const prefix of context.prefixes) await refuseMidConflict(git, join(checkout, prefix))
    const [saved = { ...now, folder: checkout }, ...later] = await filesFor(now)
    const { plan, ...remarks } = await planRewind(context, now, saved, later)
    const nested = worktrees.all().find(({ path }) => plan.aside.some((each) => isInside(path, join(checkout, each))))
    if (nested) {
      throw new SennitError('conflict', `Going back would displace the worktree ${nested.path}.`, {
        hint: 'Move or remove that worktree first.',
      })
    }
    const held = await onlySetAside(context.store, { tree: now.tree, aside: plan.aside })
    const returned = await onlySetAside(context.store, {
      tree: plan.tree,
      aside: plan.copyBack.map(({ path }) => path),
    })
    return { now, checkout, plan, held, returned, ...remarks }
  }

  /** Sentences on each way in which the result differs from the files as the checkpoint has them. */
  function remarksOn(steps: Awaited<ReturnType<typeof stepFor>>[]): string[] {
    const all = (key: 'returned' | 'conflicts' | 'submodules') => steps.flatMap((step) => step[key])
    const leftOut = steps.flatMap((step) => step.leftOut)
    return [
      ...sentence(all('returned'), (list) => `It brought back ${list}.`),
      ...(steps.some((step) => step.keepsOthersWork)
        ? ['Work that the branch has taken in from elsewhere stays.']
        : []),
      ...sentence(all('conflicts'), (list) => `Left as it is, because that work changed the same lines: ${list}.`),
      ...sentence(all('submodules'), (list) => `Left as it is, being a submodule added or removed since: ${list}.`),
      ...(leftOut.length > 0 ? [`Left as it is: ${leftOutInWords(leftOut)}.`] : []),
    ]
  }

  /** Call it in the worktree's turn. */
  async function putBack(session: Session, goal: Goal): Promise<Rewound> {
    const { worktreeId } = session
    for (const record of checkpoints.unfinished(worktreeId)) await takeBack(record)
    refuseWhileWorking(worktreeId)
    const steps = await Promise.all((await checkpoints.capture(worktreeId)).map((now) => stepFor(now, goal)))
    const remarks = remarksOn(steps)
    if (isEmpty(steps)) return { undo: null, ...(remarks.length > 0 && { note: remarks.join(' ') }) }

    const held = steps.flatMap((step) => step.held)
    const title = [goal.title, ...sentence(held, (list) => `(holds the only copy of ${list})`)]
    const parts = steps.map(({ now, plan }) => ({ ...now, aside: plan.aside, writing: writtenBy(plan) }))
    const undo = await carryOut(steps, () => {
      refuseWhileWorking(worktreeId)
      return checkpoints.keep(session, 'restore', title.join(' '), parts)
    }).catch(async (cause: unknown) => {
      const [begun] = checkpoints.unfinished(worktreeId)
      if (!begun) throw cause
      const hint = await takeBack(begun).then(
        () => 'The files are as they were before.',
        () => `Nothing is lost: checkpoint ${begun.number} has the files as they were.`,
      )
      throw new SennitError('conflict', `Going back failed: ${explain(cause)}`, { hint, cause })
    })
    checkpoints.markFinished(undo)

    const putAway = sentence(
      held,
      (list) => `It put away ${list}, of which git has no copy, in ${checkpoints.folderOf(undo.id)}.`,
    )
    const note = [...putAway, ...remarks].join(' ')
    const notice = `${goal.notice} Read files again before you edit them.`
    for (const { id } of agentsIn(worktreeId)) messages.notify(id, `${notice} ${note}`.trim(), { quiet: true })
    if (held.length > 0) messages.notify('user', `${session.name} ${goal.done}. ${note}`)
    return { undo: undo.number, ...(note && { note }) }
  }

  for (const record of checkpoints.unfinished().filter(({ worktreeId }) => worktrees.byId(worktreeId))) {
    const tell = (outcome: string) =>
      messages.notify(
        'user',
        `Going back to a checkpoint of ${record.by} was cut off when the engine ended. ${outcome}`,
      )
    checkpoints
      .inOrder(record.worktreeId, () => takeBack(record))
      .then(
        () => tell('The files are as they were before it began. The latest checkpoint has any edit made since.'),
        (error: unknown) => tell(`Checkpoint ${record.number} has the files as they were before. ${explain(error)}`),
      )
  }

  const restore = (session: Session, number: number, only?: { worktreeId: string; paths: string[] }) =>
    checkpoints.inOrder(session.worktreeId, async () => {
      const target = await checkpoints.get(session, number)
      return putBack(session, {
        title: `Before going back to ${number}`,
        done: `went back to checkpoint ${number}`,
        notice: `The user put ${only ? namesInWords(only.paths) : 'the files'} in ${session.worktreePath} back to checkpoint ${number} ("${target.title}"). Edits made since then are gone from the files; commits were not changed.`,
        async filesFor(now) {
          const [saved] = savedIn(target, now)
          if (only) {
            if (!saved || only.worktreeId !== now.worktreeId) return []
            const tree = await checkpoints.storeOf(now.repo).withPathsOf(now.tree, saved.tree, only.paths)
            return [{ ...now, tree, folder: saved.folder }, saved]
          }
          return saved
            ? [saved, ...(await checkpoints.restoresAfter(target)).flatMap((each) => savedIn(each, now))]
            : []
        },
      })
    })

  return { restore, putBack }
}
