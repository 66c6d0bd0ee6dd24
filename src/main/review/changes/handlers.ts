import type { ValidInput } from '../../../shared/contract'
import { SennitError } from '../../../shared/errors'
import { leftOutSentences, type LeftOut } from '../../../shared/left-out'
import type { ChangedFile, Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { Git } from '../../platform/git'
import type { Handlers } from '../../platform/handlers'
import type { Peers } from '../../platform/peers'
import { changedFiles, rangeHolding, type Range } from '../../worktrees/changed-files'
import type { Surveys } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import type { Changes } from './changes'
import { chosenFiles, isAmong } from './chosen-files'
import { commitAll, commitOnly, refuseMidConflict } from './commit'
import { fileDiff, imageDiff, patchArguments, presentText } from './file-diff'

/** git waits for whoever reads its patch, who may leave it open in a pager. */
const READING_MS = 7 * 86_400_000

type Dependencies = { git: Git; peers: Peers; worktrees: Worktrees; surveys: Surveys; changes: Changes }

export function changesHandlers({ git, peers, worktrees, surveys, changes }: Dependencies) {
  const { checkpoints } = changes

  function inRepository(session: Session) {
    if (session.repo) return session
    throw new SennitError('not-a-repository', `${session.name} has no repository.`)
  }

  /** Reads one file of a scope with `read`. */
  const inFile =
    <T>(read: (range: Range, path: string, oldPath: string) => Promise<T>) =>
    ({ path, oldPath, ...scope }: ValidInput<'changes.file'>, { subject }: { subject: Session }) =>
      changes.withRanges(inRepository(subject), scope, async (ranges) => {
        const range = rangeHolding(path, ranges)
        if (!range) throw new SennitError('not-found', `${path} is not among the changes.`)
        return read(range, path, oldPath ?? path)
      })

  /** What is uncommitted inside a submodule is committed only with all the rest. */
  async function uncommittedIn({ worktreeId }: Session): Promise<ChangedFile[]> {
    const { snapshot, hold } = await surveys.take(worktreeId)
    const { git: own, checkout, head, shown } = snapshot
    return changedFiles(own, checkout, head, shown).finally(hold())
  }

  async function commitSome(session: Session, message: string, paths: string[]) {
    const worktree = changes.worktreeOf(session)
    await refuseMidConflict(git, worktree.path)
    const files = chosenFiles(await uncommittedIn(session), paths, 'uncommitted edits outside a submodule')
    const commit = await commitOnly({ git, worktrees }, worktree, message, files)
    const { leftOut } = await surveys.take(worktree.id)
    return [{ repo: changes.repoName(worktree), commit, submodules: [], leftOut: leftOut.filter(isAmong(paths)) }]
  }

  return {
    'changes.get'({ watched, ...scope }, { subject }) {
      const session = inRepository(subject)
      return Promise.all(
        worktrees.groupOf(session.worktreeId).map(async (worktree) => {
          if (!watched && (scope.checkpoint ?? scope.since) === undefined) await surveys.take(worktree.id)
          return changes.describe(session, worktree, scope)
        }),
      )
    },

    'changes.file': inFile(fileDiff),
    'changes.image': inFile(imageDiff),
    'changes.presentText': ({ worktreeId, path }, { subject }) =>
      presentText(changes.worktreeOf(subject, worktreeId).path, path),
    'changes.uncommitted': (_input, { subject }) => uncommittedIn(inRepository(subject)),
    'changes.discard': (request, { subject }) =>
      changes.discard(inRepository(subject), changes.worktreeOf(subject, request.worktreeId), request),

    'changes.patch': ({ binary, ...scope }, { subject, send, signal }) =>
      changes.withRanges(inRepository(subject), scope, async (ranges) => {
        async function onOutput(piece: Buffer): Promise<void> {
          signal.throwIfAborted()
          await send(piece.toString('base64'))
        }
        for (const range of ranges) {
          const args = patchArguments(range, ...(binary ? ['--binary'] : []))
          await range.git(range.checkout, args, { onOutput, timeoutMs: READING_MS })
        }
        return null
      }),

    async 'changes.commit'({ message, paths }, { subject }) {
      const session = inRepository(subject)
      if (paths) return commitSome(session, message, paths)
      const [outstanding, leftOut] = [[] as Worktree[], [] as LeftOut[]]
      for (const worktree of worktrees.groupOf(session.worktreeId)) {
        await refuseMidConflict(git, worktree.path)
        const survey = await surveys.take(worktree.id)
        if (survey.uncommitted) outstanding.push(worktree)
        leftOut.push(...survey.leftOut)
      }
      if (outstanding.length === 0) {
        const hint = leftOutSentences(leftOut).join(' ') || undefined
        throw new SennitError('not-found', `${session.name} has nothing to commit.`, { hint })
      }
      const commits = []
      for (const worktree of outstanding) {
        commits.push({
          repo: changes.repoName(worktree),
          ...(await commitAll({ git, worktrees, peers }, worktree, message)),
        })
        await surveys.take(worktree.id)
      }
      return commits
    },

    'guest.commit': ({ worktree, message }) => commitAll({ git, worktrees, peers }, worktrees.get(worktree), message),

    'checkpoint.list'(_input, { subject }) {
      const { worktreeId } = inRepository(subject)
      // This waits for any checkpoint that is being taken, so that a turn which has ended is in the list.
      return checkpoints.inOrder(worktreeId, async () => checkpoints.list(worktreeId))
    },

    'checkpoint.restore': ({ checkpoint, only }, { subject }) =>
      changes.restore(inRepository(subject), checkpoint, only),
  } satisfies Partial<Handlers>
}
