import { join } from 'node:path'
import type { Committed } from '../../../shared/committed'
import { SennitError } from '../../../shared/errors'
import { leftOutUnder } from '../../../shared/left-out'
import type { ChangedFile, Worktree } from '../../../shared/project'
import { endOf } from '../../../shared/shorten'
import type { Git, GitOptions } from '../../platform/git'
import type { Peers } from '../../platform/peers'
import { findOnDisk, resetPaths, stageFiles, updateIndex } from '../../worktrees/checkout-files'
import { withUsersFilters } from '../../worktrees/filters'
import { inScratchFolder, stageUncommitted, withCopiedIndex } from '../../worktrees/uncommitted'
import { commandUnderWay } from '../../worktrees/under-way'
import type { Worktrees } from '../../worktrees/worktrees'
import { namesOf } from './chosen-files'

export async function refuseMidConflict(git: Git, checkout: string): Promise<void> {
  const [underWay, unmerged] = await Promise.all([
    commandUnderWay(git, checkout),
    git(checkout, ['ls-files', '--unmerged']),
  ])
  if (!underWay && !unmerged) return
  throw new SennitError('conflict', `${checkout} is in the middle of a ${underWay ?? 'conflict'}.`, {
    hint: 'Finish or abort it there first. `git status` says how.',
  })
}

async function runCommit(git: Git, checkout: string, args: string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await git.run(checkout, ['commit', '--quiet', ...args], options)
  if (code === 0) return git(checkout, ['rev-parse', 'HEAD'])
  const said = endOf(stderr || stdout.toString().trim(), 2000) || 'a hook refused it.'
  throw new SennitError('git-failed', `The commit failed in ${checkout}: ${said}`, {
    hint: 'The changes are still there, staged.',
  })
}

/** Null when there is nothing to commit. */
async function commitIn(git: Git, checkout: string, message: string, withHooks: GitOptions): Promise<Committed | null> {
  await refuseMidConflict(git, checkout)
  const { leftOut, submodules: edited } = await stageUncommitted(git, checkout)
  const submodules: string[] = []
  for (const folder of edited) {
    const inner = await commitIn(git, join(checkout, folder), message, { hooks: withHooks.hooks })
    if (!inner) continue
    submodules.push(folder, ...inner.submodules.map((each) => `${folder}/${each}`))
    leftOut.push(...leftOutUnder(folder, inner.leftOut))
    await updateIndex(git, checkout, '--add', [folder])
  }
  const isStaged = ['diff-index', '--cached', '--quiet', '--ignore-submodules=none', 'HEAD', '--']
  if ((await git.run(checkout, isStaged)).code === 0) return null
  // git calls a commit empty when all it moves is a submodule that it is told to ignore.
  const commit = await runCommit(git, checkout, ['--allow-empty', '--file=-'], { ...withHooks, input: message })
  return { commit, submodules, leftOut }
}

/** A filter, like a hook, may run a file of someone's fork. */
export const gitFor = async (git: Git, { path, forkOwner }: Worktree) => (forkOwner ? withUsersFilters(git, path) : git)

/**
 * Commits these uncommitted files as the diff shows them. Whatever else is staged stays so. git's own `--only` would
 * commit the text of a file that is no longer tracked and still on disk, such as a `.env`.
 */
export async function commitOnly(
  { git, worktrees }: { git: Git; worktrees: Worktrees },
  worktree: Worktree,
  message: string,
  files: ChangedFile[],
): Promise<string> {
  const [filtering, { path }] = [await gitFor(git, worktree), worktree]
  const paths = files.flatMap(namesOf)
  const staying = new Set(files.flatMap((file) => (file.kind === 'deleted' ? [] : file.path)))
  const found = await findOnDisk(path, staying)
  const wanted = { present: found.present, absent: [...found.absent, ...paths.filter((each) => !staying.has(each))] }
  await stageFiles(filtering, path, wanted)
  const commit = await inScratchFolder(async (folder) => {
    const apart = await withCopiedIndex(filtering, path, folder)
    await apart(path, ['read-tree', '--reset', 'HEAD'])
    await stageFiles(apart, path, wanted)
    return runCommit(apart, path, ['--file=-'], { ...(await worktrees.hookOptions(worktree)), input: message })
  })
  // A hook may have staged other text.
  await resetPaths(filtering, path, paths)
  return commit
}

/** Commits exactly what the diff of a checkout lists as uncommitted, as the user and with their hooks. */
export async function commitAll(
  { git, worktrees, peers }: { git: Git; worktrees: Worktrees; peers: Peers },
  worktree: Worktree,
  message: string,
): Promise<Committed> {
  if (worktree.machine) return peers.get(worktree.machine).call('guest.commit', { worktree: worktree.id, message })
  const committed = await commitIn(
    await gitFor(git, worktree),
    worktree.path,
    message,
    await worktrees.hookOptions(worktree),
  )
  if (committed) return committed
  throw new SennitError('not-found', `There is nothing to commit in ${worktree.path}.`)
}
