import { explain } from '../../../shared/errors'
import { setupTerminal, type Worktree } from '../../../shared/project'
import { newId } from '../../platform/ids'
import type { Variables } from '../../platform/inherited-environment'
import type { Platform } from '../../platform/platform'
import { MARK_VARIABLE } from '../../platform/processes'
import { endMarked } from '../../platform/run-to-end'
import type { Terminals, TerminalState } from '../../terminals/terminals'
import { allowSameEnvrc } from '../direnv'
import { hookFailureIn, isHookDue } from '../post-checkout'
import type { Projects } from '../projects'
import type { Worktrees } from '../worktrees'
import type { Jobs } from './jobs'
import { scriptProgram, withHook, type Script } from './script'
import { bringFiles, type Steps } from './steps'
import { worktreeVariables } from './variables'

/** Installers end with several lines of advice, and the cause stands above those. */
const FAILURE_LINES = 20

export type CheckoutSetup = Steps & {
  worktree: Worktree
  isFork: boolean
  /** The script that runs its `post-checkout` hook. */
  hook: string | undefined
  /** The `.envrc` of its source is allowed, and its own may be too if it is the same. */
  takesEnvrc: boolean
}

interface Services extends Pick<Platform, 'git' | 'environment'> {
  terminals: Terminals
  projects: Projects
  worktrees: Worktrees
  jobs: Jobs
  portOf(this: void, worktreeId: string): Promise<number>
}

const markOf = (id: string) => `setting-up-${id}`

/** Carries a set-up out: files in the engine, then scripts in the PTY host. */
export function createRunner({ git, environment, terminals, projects, worktrees, jobs, portOf }: Services) {
  const bringing = new Map<string, { abort: AbortController; done: Promise<void> }>()

  /** A repository may build on those it includes, so theirs come first. */
  async function scriptsOf(checkouts: CheckoutSetup[]): Promise<Script[]> {
    const named = checkouts.map((checkout) => ({ ...checkout, name: projects.at(checkout.repo)?.name ?? '' }))
    const includes = named.slice(1)
    const scripts: Script[] = []
    for (const { name, repo, path, scripts: own, hook, worktree, takesEnvrc } of [...includes, ...named.slice(0, 1)]) {
      // Even an empty script loads the `.envrc`, whose first run may be a long build that belongs in this terminal.
      const texts = own.length === 0 && takesEnvrc ? [''] : own
      if (texts.length === 0 && !hook) continue
      const variables = worktreeVariables({ worktreePath: path, repo, includes }, await portOf(worktree.id))
      const setUp = texts.map((text, index) => ({
        text,
        cwd: path,
        variables,
        heading: index === 0 ? `Setting up ${name}` : undefined,
      }))
      scripts.push(...withHook(setUp, hook, { cwd: path, variables, skipsEnvrc: !takesEnvrc }))
    }
    return scripts
  }

  async function loadEnvrc(id: string, extra?: Variables): Promise<void> {
    const worktree = worktrees.get(id)
    const included = worktrees.groupOf(id).slice(1)
    const includes = included.map(({ projectId, path }) => ({ name: projects.get(projectId ?? '')?.name ?? '', path }))
    const place = { worktreePath: worktree.path, repo: worktrees.repoOf(worktree), includes }
    await worktrees.envrc.load(id, { ...worktreeVariables(place, await portOf(id)), ...extra })
  }

  async function finish(id: string, signal: AbortSignal): Promise<void> {
    for (const { id: each, path, hookFailure } of worktrees.groupOf(id))
      if (!hookFailure && isHookDue(path))
        worktrees.update(each, { hookFailure: hookFailureIn(path, await tailOf(id)) })
    for (const each of jobs.get(id).envrcIn ?? []) await loadEnvrc(each, { [MARK_VARIABLE]: markOf(id) })
    signal.throwIfAborted()
    jobs.save(id, null)
  }

  /** Does the part of a set-up that runs in the engine, where `halt` can end it. */
  function inEngine(id: string, work: (signal: AbortSignal) => Promise<void>): void {
    const abort = new AbortController()
    const done = work(abort.signal)
      .catch((error: unknown) => {
        if (!abort.signal.aborted) jobs.block(id, 'failed', 'Set-up failed', explain(error))
      })
      .finally(() => bringing.get(id)?.abort === abort && bringing.delete(id))
    bringing.set(id, { abort, done })
  }

  async function perform(id: string, checkouts: CheckoutSetup[], signal: AbortSignal): Promise<void> {
    for (const checkout of checkouts) {
      await bringFiles(git, checkout, { [MARK_VARIABLE]: markOf(id) }, signal)
      if (checkout.takesEnvrc) await allowSameEnvrc(environment, checkout.source, checkout.path)
    }
    const scripts = await scriptsOf(checkouts)
    signal.throwIfAborted()
    if (scripts.length === 0) return finish(id, signal)
    const program = await scriptProgram(environment, scripts)
    const run = newId()
    // Saved first, so that an engine that dies here still knows the process as its own.
    jobs.save(id, 'running', { run, hostPid: terminals.hostPid() })
    await terminals.spawn({ id: setupTerminal(id), run, ...program })
  }

  async function halt(id: string): Promise<void> {
    const task = bringing.get(id)
    task?.abort.abort()
    await Promise.all([endMarked(markOf(id)), task?.done])
    await terminals.stop(setupTerminal(id))
  }

  const tailOf = async (id: string) =>
    (await terminals.read(setupTerminal(id), { lines: FAILURE_LINES, raw: false })).trim()

  async function observe({ id: terminal, run, exit }: TerminalState): Promise<void> {
    const id = terminal.slice(setupTerminal('').length)
    const isCurrent = () => terminal === setupTerminal(id) && jobs.get(id).run === run
    if (!exit || !isCurrent()) return
    if (exit.code === 0) {
      // Without its run, the same exit is not acted on twice.
      jobs.save(id, 'running')
      return inEngine(id, (signal) => finish(id, signal))
    }
    const output = await tailOf(id)
    if (isCurrent()) jobs.block(id, 'failed', `Set-up failed with exit code ${exit.code}`, output)
  }

  return {
    halt,
    loadEnvrc,
    observe,
    tailOf,
    /** Pending while files are being brought in, which is before the terminal has anything to show. */
    bringing: (id: string) => bringing.get(id)?.done,

    start: (id: string, checkouts: CheckoutSetup[]) => inEngine(id, (signal) => perform(id, checkouts, signal)),

    /** Ends a set-up that is under way, leaving it to be tried again. */
    async stop(id: string): Promise<void> {
      if (worktrees.byId(id)?.setup !== 'running') return
      // Without its run, the exit that follows is not taken for a result.
      jobs.save(id, 'running')
      await halt(id)
      jobs.block(id, 'failed', 'Set-up was stopped', await tailOf(id))
    },
  }
}
