import { isAbsolute, relative, resolve } from 'node:path'
import { isInside } from '../main/platform/inside'
import { call } from './connect'

/** Paths from the top of a session's worktree. Inside that worktree, they are taken from the current folder, as git does. */
export async function inWorktreeOf(session: string, paths: string[]): Promise<string[]> {
  const { worktreePath } = await call('session.get', { session })
  const isThere = isInside(process.cwd(), worktreePath)
  return paths.map((path) =>
    path && (isThere || isAbsolute(path)) ? relative(worktreePath, resolve(path)) || '.' : path,
  )
}
