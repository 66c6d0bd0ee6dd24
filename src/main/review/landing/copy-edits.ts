import { existsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { SennitError } from '../../../shared/errors'
import { nulSeparated, onDisk } from '../../platform/file-names'
import type { Git } from '../../platform/git'
import { changedPaths, type Range } from '../../worktrees/changed-files'
import { updateIndex } from '../../worktrees/checkout-files'
import { copyPaths } from '../../worktrees/copy-tree'

/** Gives a fresh checkout the files that a range ends in. They come from disk, since the repository lacks those not committed. */
export async function copyEdits(plainGit: Git, { git, checkout, prefix, to }: Range, target: string): Promise<void> {
  if (!existsSync(join(target, '.git')))
    throw new SennitError('conflict', `The submodule ${prefix} is new.`, { hint: 'Commit it, and check again.' })
  const head = await plainGit(target, ['rev-parse', 'HEAD'])
  const gone = await changedPaths(git, checkout, head, to, '--diff-filter=D')
  const written = await changedPaths(git, checkout, head, to, '--diff-filter=d')
  // What has gone comes first, so that nothing is removed through a link that a folder has replaced.
  for (const path of [...gone, ...written]) await rm(onDisk(target, path), { recursive: true, force: true })
  const [missed] = await copyPaths(checkout, target, written, { keepsTimes: false })
  if (missed) throw new SennitError('conflict', `${prefix}${missed.path} could not be copied for the check.`)
  // Many checks ask git which files there are. This tells it without storing what is in them.
  await updateIndex(plainGit, target, '--force-remove', gone)
  const add = [
    '--literal-pathspecs',
    'add',
    '--intent-to-add',
    '--force',
    '--sparse',
    '--pathspec-from-file=-',
    '--pathspec-file-nul',
  ]
  if (written.length > 0) await plainGit(target, add, { input: nulSeparated(written) })
}
