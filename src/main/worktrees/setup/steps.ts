import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Git } from '../../platform/git'
import type { Variables } from '../../platform/inherited-environment'
import type { Bases } from '../bases/bases'
import { listBranches } from '../branches'
import { withUsersFilters } from '../filters'
import { SETUP_KEYS, type Checkout, type Commands } from './commands'
import { copyIgnored, copyRules } from './copy-ignored'
import { checkOutSubmodules, wantedSubmodules } from './submodules'

/** This command stays out of submodules, whose configuration may be an agent's. */
const STATUS = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=dirty']

/** A checkout to make ready, and the one its ignored files and submodules come from. */
export type Target = Checkout & { source: string }
export type Steps = Awaited<ReturnType<typeof stepsFor>>

/** What a checkout needs. The file is read once, here, so that what runs is what was found approved. */
export async function stepsFor(git: Git, { read }: Commands, target: Target) {
  const { commands, obstacle } = read(target, SETUP_KEYS)
  const rules = copyRules(commands.copy, [target.source, target.path])
  const needsFiles = rules.length > 0 || (await wantedSubmodules(git, target)).length > 0
  const scripts = [commands.prepare, commands.setup].flatMap((script) => script ?? [])
  return { ...target, obstacle, rules, needsFiles, scripts, teardown: commands.teardown }
}

/** `variables` go to the git processes that may take long. */
export async function bringFiles(git: Git, steps: Steps, variables: Variables, signal: AbortSignal): Promise<void> {
  await checkOutSubmodules(git, steps, variables, signal)
  await copyIgnored(git, steps, signal)
}

/** Whether nothing in the checkout can be an agent's own doing. */
export async function holdsOnlyDefaultBranch(
  { git, bases }: { git: Git; bases: Bases },
  { repo, path, rules, isFork }: Steps & { isFork: boolean },
): Promise<boolean> {
  if (isFork && (rules.length > 0 || existsSync(join(path, '.gitmodules')))) return false
  const [branches, head, changes] = await Promise.all([
    listBranches(git, repo),
    git(path, ['rev-parse', 'HEAD']),
    withUsersFilters(git, path).then((safe) => safe(path, STATUS)),
  ])
  if (changes !== '') return false
  const base = await bases.find(repo, branches, undefined)
  return base.tips.includes(head) || (await bases.tipOf(repo, base)).commit === head
}
