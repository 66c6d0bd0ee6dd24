import { existsSync } from 'node:fs'
import { explain } from '../../../shared/errors'
import { HOOK_NOT_RUN, setupTerminal, type Worktree } from '../../../shared/project'
import { withoutControls } from '../../../shared/without-escapes'
import type { Caller } from '../../platform/handlers'
import { keyedQueue } from '../../platform/keyed-queue'
import { createLifetime } from '../../platform/lifetime'
import type { Platform } from '../../platform/platform'
import type { Terminals } from '../../terminals/terminals'
import { hasAllowedEnvrc } from '../direnv'
import { isHookDue } from '../post-checkout'
import type { Projects } from '../projects'
import type { Worktrees } from '../worktrees'
import { createCommands } from './commands'
import { createJobs, type SetupJob } from './jobs'
import { portKeeper } from './ports'
import { createRunner, type CheckoutSetup } from './runner'
import { createSettings } from './settings'
import { holdsOnlyDefaultBranch, stepsFor, type Steps } from './steps'
import { tearingDown } from './teardown'

export type Setup = Awaited<ReturnType<typeof createSetup>>

const QUICK_HOOK_MS = 2000

const isBlocked = ({ setup }: Worktree) => setup === 'approval' || setup === 'failed'

/** Resolves once every unfinished set-up agrees with what the PTY host is running. */
export async function createSetup(
  services: Pick<Platform, 'db' | 'events' | 'git' | 'config' | 'environment' | 'paths'> & {
    terminals: Terminals
    projects: Projects
    worktrees: Worktrees
  },
) {
  const { git, environment, events, terminals, worktrees } = services
  const lifetime = createLifetime()
  const commands = createCommands(services)
  const isOfDefaultBranch = (checkout: Steps & { isFork: boolean }) =>
    holdsOnlyDefaultBranch({ git, bases: worktrees.bases }, checkout)
  const { portOf, ...ports } = portKeeper(services, lifetime)
  const jobs = createJobs(services, lifetime)
  const runner = createRunner({ ...services, jobs, portOf })
  const tearDown = tearingDown({ ...services, commands, jobs, portOf })
  const inOrder = keyedQueue()
  const leaderOf = (id: string) => worktrees.byId(id)?.includedIn ?? id

  function checkoutsOf({ id, forkOf, byAgent }: SetupJob): Promise<CheckoutSetup[]> {
    const forked = forkOf && worktrees.byId(forkOf) ? worktrees.groupOf(forkOf) : []

    async function planFor(worktree: Worktree, repo: string): Promise<CheckoutSetup> {
      const { path, projectId } = worktree
      const original = forked.find((each) => each.projectId === projectId && existsSync(each.path))
      const source = original?.path ?? worktrees.usersCheckoutOf(repo) ?? path
      const steps = await stepsFor(git, commands, { repo, path, source })
      const checkout = { ...steps, worktree, isFork: original !== undefined }
      const hasEnvrc = await hasAllowedEnvrc(environment, source)
      const hook = await worktrees.hooks.postCheckout(checkout)
      // The `.envrc` and the hook may run other files of the checkout, as a set-up script does.
      const mayRun = !byAgent || !(hasEnvrc || hook) || (await isOfDefaultBranch(checkout))
      if (hook) worktrees.update(worktree.id, { hookFailure: mayRun ? undefined : HOOK_NOT_RUN })
      return { ...checkout, takesEnvrc: hasEnvrc && mayRun, hook: mayRun ? hook : undefined }
    }

    return Promise.all(
      worktrees.groupOf(id).flatMap((worktree) => {
        const repo = worktrees.repoOf(worktree)
        return repo ? [planFor(worktree, repo)] : []
      }),
    )
  }

  async function attempt(
    id: string,
    asked: Partial<Pick<SetupJob, 'forkOf' | 'byAgent' | 'hostPid'>> = {},
  ): Promise<void> {
    const job = { ...jobs.get(id), ...asked }
    const { forkOwner } = worktrees.byId(id) ?? {}
    if (forkOwner && job.byAgent) {
      const text = `This code is from ${forkOwner}'s fork, and needs your approval to run`
      const why =
        'Its set-up, git hooks, .envrc and settings for the agent can run anything as you. Read its changes first.'
      return jobs.block(id, 'approval', text, why, asked)
    }
    if (forkOwner) worktrees.update(id, { forkOwner: undefined })
    try {
      const checkouts = await checkoutsOf(job)
      const file = checkouts.find(({ obstacle }) => obstacle)?.obstacle
      if (file?.problem) return jobs.block(id, 'failed', 'sennit.toml has a mistake', file.problem, asked)
      if (file) return jobs.block(id, 'approval', 'sennit.toml needs your approval', file.content, asked)
      const scripts = checkouts.flatMap((checkout) => checkout.scripts)
      const hasOtherWork = checkouts.some(({ needsFiles, takesEnvrc, hook }) => needsFiles || takesEnvrc || hook)
      if (scripts.length === 0 && !hasOtherWork) return jobs.save(id, null)
      const doubtful = job.byAgent && scripts.length > 0 ? checkouts : []
      if ((await Promise.all(doubtful.map(isOfDefaultBranch))).includes(false)) {
        const text = 'An agent asks to run set-up on code other than the default branch'
        return jobs.block(id, 'approval', text, scripts.join('\n'), asked)
      }
      // An earlier attempt may have left something running.
      if (job.hostPid) await runner.halt(id)
      const envrcIn = checkouts.flatMap(({ worktree, takesEnvrc }) => (takesEnvrc || !job.byAgent ? worktree.id : []))
      jobs.save(id, 'running', { ...asked, envrcIn, hostPid: terminals.hostPid() })
      runner.start(id, checkouts)
    } catch (error) {
      jobs.block(id, 'failed', 'Set-up failed', explain(error), asked)
    }
  }

  /** Brings a set-up in line with its terminal, after the engine or the PTY host was away. */
  const catchUp = (id: string) =>
    inOrder(id, async () => {
      const state = worktrees.byId(id)?.setup
      if (state === 'pending') return attempt(id)
      if (state !== 'running' || runner.bringing(id)) return
      const { run, hostPid } = jobs.get(id)
      const terminal = (await terminals.list()).find((each) => each.id === setupTerminal(id) && each.run === run)
      if (terminal) return runner.observe(terminal)
      if (jobs.get(id).run !== run) return
      if (hostPid === terminals.hostPid()) return attempt(id)
      jobs.block(id, 'failed', 'Set-up was cut off', await runner.tailOf(id), { isCutOff: true })
    })

  const inState = (...states: Worktree['setup'][]) =>
    worktrees.all().flatMap(({ id, setup, includedIn }) => (!includedIn && states.includes(setup) ? [id] : []))

  const catchUpOnAll = () => Promise.all(inState('pending', 'running').map(catchUp))
  events.onLocal('terminal:changed', runner.observe, lifetime)
  if (!terminals.hostFault()) await catchUpOnAll()
  events.onLocal('host:back', catchUpOnAll, lifetime)
  events.on((event) => {
    if (event.type !== 'worktree:created') return
    const { id, setup, includedIn } = event.worktree
    // A failed worktree that is back from the trash needs a reason to show for its sessions not starting.
    if (setup === 'failed' && !includedIn && !jobs.get(id).need) jobs.block(id, 'failed', 'Set-up was stopped', '')
  }, lifetime)

  /** A live session shows nothing of its worktree's set-up. */
  async function tellIfFails(id: string): Promise<void> {
    await events.until(() => (worktrees.byId(id)?.setup === 'running' ? undefined : true), lifetime.signal)
    const [{ name, setup }, { need }] = [worktrees.get(id), jobs.get(id)]
    if (setup === 'failed' && need)
      events.emitLocal('notice:user', `${name}: ${need.text}.\n${need.detail ?? ''}`.trim())
  }

  const ifBlocked = (worktreeId: string, task: (id: string) => Promise<void> | void) => {
    const id = leaderOf(worktreeId)
    return inOrder(id, async () => (isBlocked(worktrees.get(id)) ? task(id) : undefined))
  }

  return lifetime.of({
    commands,
    settings: createSettings({ ...services, commands }),
    portOf,
    ...ports,
    leaderOf,
    tearDown: (id: string, who: { byAgent: boolean }) => inOrder(id, () => tearDown(id, who)),
    loadEnvrc: runner.loadEnvrc,
    jobOf: (id: string) => jobs.get(leaderOf(id)),
    bringing: (id: string) => runner.bringing(leaderOf(id)),

    /** Why it failed, when its terminal does not say: no script had started. Otherwise empty. */
    async unprintedFailure(id: string): Promise<string> {
      const { need } = jobs.get(leaderOf(id))
      if (worktrees.byId(id)?.setup !== 'failed' || !need?.detail) return ''
      if (need.detail === (await runner.tailOf(leaderOf(id)))) return ''
      return withoutControls(`${need.text}: ${need.detail}\n`)
    },

    /** Makes a new worktree and those it includes ready. Resolves once that is done, under way or blocked. */
    begin: (id: string, caller: Caller, forkOf: string | null = null) =>
      inOrder(id, () =>
        attempt(id, { forkOf, byAgent: caller.kind === 'agent' || Boolean(worktrees.get(id).forkOwner) }),
      ),
    /** Most `post-checkout` hooks end at once, so a short wait lets the caller be told of a failure. */
    async waitForQuickHook(id: string): Promise<void> {
      const isInHook = () => worktrees.byId(id)?.setup === 'running' && isHookDue(worktrees.get(id).path)
      if (!isInHook()) return
      await events.until(() => (isInHook() ? undefined : true), AbortSignal.timeout(QUICK_HOOK_MS)).catch(() => null)
    },
    /** Tries a blocked set-up again. `byAgent: false` is a person's consent to one that an agent asked for. */
    retry: (id: string, asked?: { byAgent: boolean }) => ifBlocked(id, (leader) => attempt(leader, asked)),
    async retryAwaitingApproval(repo: string): Promise<void> {
      const waiting = worktrees.all().filter((each) => each.setup === 'approval' && worktrees.repoOf(each) === repo)
      await Promise.all(waiting.map(({ id }) => ifBlocked(id, attempt)))
    },
    /** Runs a set-up that has finished once more, for a person. */
    again: (id: string) =>
      inOrder(leaderOf(id), async () => {
        if (worktrees.get(id).setup) return
        await attempt(leaderOf(id), { byAgent: false, hostPid: terminals.hostPid() })
        tellIfFails(leaderOf(id)).catch(() => null)
      }),
    /** Goes on without the set-up, whatever state it is in. */
    skip: (id: string) =>
      inOrder(leaderOf(id), async () => {
        if (worktrees.get(id).setup === 'running') jobs.save(leaderOf(id), 'running')
        if (worktrees.get(id).setup) await runner.halt(leaderOf(id))
        jobs.save(leaderOf(id), null)
      }),
    stop: (id: string) => inOrder(leaderOf(id), () => runner.stop(leaderOf(id))),

    /** Ends a worktree's set-up and removes its terminal, because the worktree is going. */
    cancel: (id: string) =>
      inOrder(id, async () => {
        if (leaderOf(id) === id) await runner.stop(id)
        await terminals.remove(setupTerminal(id))
      }),
  })
}
