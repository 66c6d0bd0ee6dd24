import { isAbsolute, normalize, relative, resolve } from 'node:path'
import { isInside } from '../main/platform/inside'
import { SennitError } from '../shared/errors'
import { call } from './connect'

/**
 * Paths from the top of one of a session's worktrees. Inside a worktree, they are taken from the current folder, as git
 * does. `included` names the repository, unless it is the session's own.
 */
export async function inWorktreeOf(session: string, given: string[], repo?: string) {
  const { name, worktreePath, includes } = await call('session.get', { session })
  const place = given.find((path) => isAbsolute(path)) ?? process.cwd()
  const included = includes.find((each) => (repo ? each.name === repo : isInside(place, each.path)))
  const top = included?.path ?? worktreePath
  const isThere = isInside(process.cwd(), top)
  if (!isThere && given.some((path) => path && normalize(`${path}/`) === './')) {
    throw new SennitError('invalid-input', `"." is the current folder, which is not in the worktree of ${name}.`, {
      hint: 'Name files or folders, or run this in the worktree.',
    })
  }
  const paths = given.map((path) =>
    path && (isThere || isAbsolute(path)) ? relative(top, resolve(path)) || '.' : path,
  )
  return { paths, included: included?.name }
}
