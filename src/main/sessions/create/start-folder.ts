import { statSync } from 'node:fs'
import { isAbsolute, join, relative, resolve } from 'node:path'
import { SennitError } from '../../../shared/errors'
import { isInside, realPathOf } from '../../platform/inside'

/** The folder that `dir` names in a worktree, as it is spelled on disk and from the top. Undefined for the top itself. */
export function folderIn(worktree: string, repo: string | null, dir: string | undefined): string | undefined {
  if (dir === undefined) return undefined
  const top = realPathOf(worktree)
  const path = realPathOf(resolve(top, repo && isAbsolute(dir) ? relative(repo, realPathOf(dir)) : dir))
  if (!isInside(path, top) || isInside(path, join(top, '.git')))
    throw new SennitError('invalid-input', `${dir} is not a folder of the repository.`)
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return relative(top, path) || undefined
  throw new SennitError('not-found', `The session's worktree has no folder ${dir}.`, {
    hint: 'Name one that is committed on the branch that it starts from.',
  })
}
