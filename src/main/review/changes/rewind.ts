import { cp, mkdir, rename, rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { hasCode } from '../../../shared/errors'
import type { Git } from '../../platform/git'
import { nulSeparated, stepsTo, withIndexOf, type RewindPlan } from './rewind-plan'

const EXACTLY = { recursive: true, verbatimSymlinks: true }

async function move(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true })
  await rename(from, to).catch(async (error: unknown) => {
    if (!hasCode(error, 'EXDEV')) throw error
    // Another disk. Half a copy must never pass for the whole.
    await cp(from, `${to}.sennit-part`, EXACTLY)
    await rename(`${to}.sennit-part`, to)
    await rm(from, { recursive: true })
  })
}

async function removeEmptied(checkout: string, paths: string[]): Promise<void> {
  const folders = new Set(paths.flatMap((path) => stepsTo(path).slice(0, -1)))
  for (const folder of [...folders].toSorted((a, b) => b.length - a.length)) {
    await rmdir(join(checkout, folder)).catch((error: unknown) => {
      if (!hasCode(error, 'ENOTEMPTY', 'ENOTDIR')) throw error
    })
  }
}

/**
 * Nothing is overwritten: what is in the way is saved in `saveIn` first. That keeps what a snapshot cannot hold, such
 * as ignored files and mixed line ends.
 */
export async function rewind(
  git: Git,
  checkout: string,
  { aside, checkOut, copyBack }: RewindPlan,
  { tree, folder, saveIn }: { tree: string; folder: string; saveIn: string },
): Promise<void> {
  // Ignore rules that are only being replaced stay in force, or a snapshot taken meanwhile would hold what they cover.
  const isRules = (path: string) => `/${path}`.endsWith('/.gitignore')
  const rules = new Set([...checkOut, ...copyBack].filter(isRules))
  for (const path of [...aside.filter((each) => !isRules(each)), ...aside.filter(isRules)]) {
    const [from, to] = [join(checkout, path), join(saveIn, path)]
    await (rules.has(path) ? cp(from, to, EXACTLY) : move(from, to))
  }
  await withIndexOf(git, checkout, tree, (env) =>
    git(checkout, ['checkout-index', '--force', '-z', '--stdin'], { env, input: nulSeparated(checkOut) }),
  )
  for (const path of [...copyBack.filter(isRules), ...copyBack.filter((each) => !isRules(each))])
    await cp(join(folder, path), join(checkout, path), EXACTLY)
  await removeEmptied(checkout, aside)
}
