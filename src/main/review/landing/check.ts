import { existsSync } from 'node:fs'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Session } from '../../../shared/session'
import type { Environment } from '../../platform/environment'
import { realPathOf } from '../../platform/inside'
import { logFailure } from '../../platform/log'
import { fingerprint, type Paths } from '../../platform/paths'
import type { Platform } from '../../platform/platform'
import { MARK_VARIABLE } from '../../platform/processes'
import { endMarked, runToEnd, type Ending } from '../../platform/run-to-end'
import { addWorktree } from '../../worktrees/add-worktree'
import { allowSameEnvrc } from '../../worktrees/direnv'
import { eraseFolder } from '../../worktrees/erase-folder'
import { freshName } from '../../worktrees/fresh-name'
import { repositoryName } from '../../worktrees/layout'
import { refusalOf } from '../../worktrees/setup/commands'
import { copyIgnored } from '../../worktrees/setup/copy-ignored'
import { scriptProgram, scriptShell, withHook, type Script } from '../../worktrees/setup/script'
import type { Setup } from '../../worktrees/setup/setup'
import { stepsFor } from '../../worktrees/setup/steps'
import { checkOutSubmodules } from '../../worktrees/setup/submodules'
import { runTeardown } from '../../worktrees/setup/teardown'
import { worktreeVariables } from '../../worktrees/setup/variables'
import type { Survey } from '../../worktrees/watch/surveys'
import type { Worktrees } from '../../worktrees/worktrees'
import { copyEdits } from './copy-edits'
import type { LiveOutput } from './live-output'
import type { BaseMove } from './move-base'
import { strictScript } from './strict-script'

const TIMEOUT_MS = 60 * 60_000

/** The folder in which a check runs. It has one checkout for each repository, side by side as the session's own are. */
export interface Scratch {
  folder: string
  /** Of the checkout, if there is only one. */
  name?: string
  /** Each repository, and the commit to check out. */
  moves: Pick<BaseMove, 'repo' | 'to'>[]
}

const markOf = ({ folder }: Scratch) => `landing-${fingerprint(folder)}.`

/** Tools name what they make after the folder. A checkout that shared the main one's name would tear down the user's own. */
export function scratchIn(paths: Paths, id: string, moves: Scratch['moves']): Scratch {
  return { folder: join(realPathOf(paths.landing), id), name: moves.length === 1 ? `check-${id}` : undefined, moves }
}

function checkoutsOf({ folder, name: only, moves }: Scratch) {
  const names: string[] = []
  for (const { repo } of moves) names.push(freshName(repositoryName(repo), (name) => names.includes(name)))
  return moves.map((move, index) => ({ ...move, path: join(folder, only ?? names[index] ?? '') }))
}

/** Also ends a git hook or a submodule's clone that hangs while the scratch checkouts are being made. */
export const endProcessesOf = (scratch: Scratch) => endMarked(markOf(scratch))

type Dependencies = Pick<Platform, 'git' | 'environment'> & { worktrees: Worktrees; setup: Setup }

/** Holds the teardown scripts that are due, so that the next engine runs those of a check that was cut off. */
const teardownsOf = ({ folder }: Scratch) => join(folder, '.teardowns.json')

async function tearDown(environment: Environment, scratch: Scratch, onFailure: (text: string) => void): Promise<void> {
  const file = teardownsOf(scratch)
  if (!existsSync(file)) return
  const scripts: Script[] = JSON.parse(await readFile(file, 'utf8'))
  for (const script of scripts) {
    const failure = await runTeardown(environment, script, `teardown-${markOf(scratch)}`)
    if (failure) onFailure(failure)
  }
  await rm(file)
}

export async function clearScratch(
  { git, environment, worktrees }: Omit<Dependencies, 'setup'>,
  scratch: Scratch,
): Promise<void> {
  await endProcessesOf(scratch)
  if (!existsSync(scratch.folder)) return
  const failed = logFailure('Tearing down after a check')
  await tearDown(environment, scratch, failed).catch(failed)
  await eraseFolder(scratch.folder)
  for (const { repo, path } of checkoutsOf(scratch).filter((each) => existsSync(each.repo))) {
    await worktrees.inRepositories([repo], () =>
      git.run(repo, ['worktree', 'remove', '--force', '--force', '--', path]),
    )
  }
}

interface CheckOptions {
  /** The check of each repository. */
  commands: (string | null)[]
  signal: AbortSignal
  output: LiveOutput
  /** For each repository, the worktree whose present files are to be checked in place of the commit's. */
  surveys?: Survey[]
}

/** Sets the scratch checkouts up, runs each repository's check in them, and tears them down. They get ports of their own. */
export function checkResult(dependencies: Dependencies, session: Session, scratch: Scratch, options: CheckOptions) {
  const { git, environment, worktrees, setup } = dependencies
  const { commands, signal, output, surveys } = options
  const { hooks } = worktrees
  const checkouts = checkoutsOf(scratch)
  const mark = markOf(scratch)
  const env = { [MARK_VARIABLE]: mark }
  const includes = session.includes.map(({ name }, index) => ({ name, path: checkouts[index + 1]?.path ?? '' }))

  return setup.withPorts(async (port): Promise<Ending> => {
    const [setups, checks, teardowns]: [Script[], Script[], Script[]] = [[], [], []]
    for (const [index, { repo, path, to }] of checkouts.entries()) {
      const [check, [top, ...submodules]] = [commands[index], surveys?.[index]?.ranges ?? []]
      signal.throwIfAborted()
      const add = () => addWorktree({ git, hooks }, { repo, path, how: ['--detach'], start: to, env })
      await worktrees.inRepositories([repo], add)
      signal.throwIfAborted()
      if (top) await copyEdits(git, top, path)
      const source = worktrees.usersCheckoutOf(repo) ?? path
      const steps = await stepsFor(git, setup.commands, { repo, path, source })
      if (steps.obstacle) {
        const own = join(top?.checkout ?? session.worktreePath, basename(steps.obstacle.path))
        throw refusalOf({ ...steps.obstacle, path: own }, session.name)
      }
      // Only the session's worktree has the commits that were made in its submodules.
      const inTime = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])
      await checkOutSubmodules(git, { path, source: top && submodules.length > 0 ? top.checkout : source }, env, inTime)
      await copyIgnored(git, steps, inTime)
      for (const range of submodules) await copyEdits(git, range, join(path, range.prefix))
      await allowSameEnvrc(environment, source, path)
      const variables = {
        ...worktreeVariables({ worktreePath: path, repo, includes }, port),
        TERM: 'dumb',
        COMPOSE_PROJECT_NAME: `check-${fingerprint(path)}`,
      }
      const script = (text: string, step?: string) => ({
        text,
        cwd: path,
        variables,
        heading: step && `${step} of ${repositoryName(repo)}`,
      })
      const setUp = steps.scripts.map((text, position) => script(text, position === 0 ? 'Set-up' : undefined))
      setups.push(...withHook(setUp, await hooks.postCheckout({ repo, path }), { cwd: path, variables }))
      if (check) checks.push(script(await strictScript(await scriptShell(environment), check), 'Check'))
      if (steps.teardown) teardowns.push(script(steps.teardown))
    }
    const program = await scriptProgram(environment, [...setups, ...checks])
    if (teardowns.length > 0) await writeFile(teardownsOf(scratch), JSON.stringify(teardowns))
    const ending = await runToEnd(program, { mark, timeoutMs: TIMEOUT_MS, signal, onOutput: output.write })
    await tearDown(environment, scratch, (failure) => output.write(`${failure}\n`))
    return ending
  })
}
