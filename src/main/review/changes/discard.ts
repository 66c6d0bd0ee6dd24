import type { ValidInput } from '../../../shared/contract'
import type { Rewound } from '../../../shared/contract/changes'
import { SennitError } from '../../../shared/errors'
import { namesInWords } from '../../../shared/left-out'
import type { ChangedFile, Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { Git } from '../../platform/git'
import { rangeHolding, type Range } from '../../worktrees/changed-files'
import { resetPaths } from '../../worktrees/checkout-files'
import type { Survey, Surveys } from '../../worktrees/watch/surveys'
import type { RepoCheckpoint } from './capture'
import type { Checkpoints } from './checkpoints'
import { chosenFiles, namesOf } from './chosen-files'
import { gitFor } from './commit'
import { fileDiff, textOf } from './file-diff'
import type { Goal } from './restore'

type Request = ValidInput<'changes.discard'>
type Hunk = NonNullable<Request['hunk']>

interface Dependencies {
  git: Git
  surveys: Surveys
  checkpoints: Checkpoints
  putBack(this: void, session: Session, goal: Goal): Promise<Rewound>
}

function refuseIfStale(files: ChangedFile[], { version, hunk }: Request): void {
  if (hunk && (files.length > 1 || !version))
    throw new SennitError('invalid-input', 'A hunk needs one file, and the version that it was seen in.')
  const stale = files.find((file) => version && file.version !== version)
  if (stale) throw new SennitError('conflict', `${stale.path} has changed meanwhile.`, { hint: 'Look at it again.' })
}

const LINK_MODE = '120000'

/** Whether a file's bytes are this text, line ends apart. */
const reads = (bytes: string, text: string) =>
  textOf(Buffer.from(bytes, 'latin1')).replaceAll('\r\n', '\n') === text.replaceAll('\r\n', '\n')

function withHunkUndone(before: string, after: string, hunk: Hunk): string {
  const [old, lines] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)]
  return [lines.slice(0, hunk.after[0]), old.slice(...hunk.before), lines.slice(hunk.after[1])].flat().join('')
}

/** The names that these files have in the checkout of one range, which may be a submodule's. */
function pathsIn(range: Range, ranges: Range[], files: ChangedFile[]): string[] {
  return files
    .flatMap(namesOf)
    .flatMap((path) => (rangeHolding(path, ranges) === range ? path.slice(range.prefix.length) : []))
}

/** Returns the function that puts files back to the base's version. It is a going back, with all the care of one. */
export function discarder({ git, surveys, checkpoints, putBack }: Dependencies) {
  async function treeWithout(now: RepoCheckpoint, { ranges }: Survey, files: ChangedFile[], hunk?: Hunk) {
    const store = checkpoints.storeOf(now.repo)
    const moved = files.find(
      ({ path }) => ranges.some(({ prefix }) => prefix === `${path}/`) || `${path}/` in now.commits,
    )
    if (moved) {
      throw new SennitError('invalid-input', `${moved.path} is a submodule on another commit.`, {
        hint: 'Name files in it, or check the earlier commit out there with git.',
      })
    }
    let { tree } = now
    for (const range of ranges) {
      const { checkout, from: commit, prefix } = range
      const paths = pathsIn(range, ranges, files)
      if (paths.length > 0) tree = await store.overlay(tree, { checkout, commit, prefix }, paths)
    }
    const [file] = files
    if (!hunk || !file || file.kind === 'added' || file.kind === 'deleted') return tree
    const [before, after] = [await store.read(tree, file.oldPath ?? file.path), await store.read(now.tree, file.path)]
    // The hunk counts the lines that git shows, which a filter such as that of git-lfs makes from other bytes.
    const range = rangeHolding(file.path, ranges)
    const shown = range && (await fileDiff(range, file.path, file.oldPath ?? file.path))
    const isPlain =
      shown && !shown.modeChange?.includes(LINK_MODE) && reads(before, shown.before) && reads(after, shown.after)
    const edited = isPlain && (await store.withBytes(now.tree, file.path, withHunkUndone(before, after, hunk)))
    if (edited) return edited
    throw new SennitError(
      'conflict',
      `${file.path} is a link or goes through a filter, so its hunks are not lines on disk.`,
      {
        hint: 'Discard the whole file.',
      },
    )
  }

  return (session: Session, worktree: Worktree, request: Request) =>
    checkpoints.inOrder(session.worktreeId, async () => {
      const what = `${request.hunk ? 'a hunk of ' : ''}${namesInWords(request.paths)}`
      const chosen: { checkout: string; paths: string[] }[] = []
      const rewound = await putBack(session, {
        title: `Before discarding ${what}`,
        done: `had ${what} discarded`,
        notice: `The user put ${what} in ${worktree.path} back to the base's version, and does not want those edits.`,
        async filesFor(now) {
          if (now.worktreeId !== worktree.id) return []
          const survey = await surveys.take(worktree.id)
          const files = chosenFiles(survey.files, request.paths, `changes against ${survey.base}`)
          refuseIfStale(files, request)
          for (const range of survey.ranges)
            chosen.push({ checkout: range.checkout, paths: pathsIn(range, survey.ranges, files) })
          const tree = await treeWithout(now, survey, files, request.hunk).finally(survey.hold())
          return [{ ...now, tree, folder: worktree.path }]
        },
      })
      // What stayed staged would be in the agent's next commit.
      for (const { checkout, paths } of chosen) await resetPaths(await gitFor(git, worktree), checkout, paths)
      surveys.takeSoon(worktree.id)
      return rewound
    })
}
