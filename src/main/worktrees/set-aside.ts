import type { Git } from '../platform/git'
import type { Branch } from './branches'

/** Frees the names of some branches in a copy of a project, and loses nothing that is on them. */
export async function setAside(git: Git, repo: string, branches: Branch[]): Promise<void> {
  for (const { name, commit } of branches)
    await git(repo, ['branch', '--move', '--force', '--', name, `earlier-${commit.slice(0, 12)}/${name}`])
}

/** Whether one is a folder of the other, as `rel` is of `rel/1`. */
export const areNested = (a: string, b: string) => a.startsWith(`${b}/`) || b.startsWith(`${a}/`)
