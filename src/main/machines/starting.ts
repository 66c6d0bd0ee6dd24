import type { GuestSession } from '../../shared/contract/peers'
import type { StartedSession } from '../../shared/contract/sessions'
import { hasCode, SennitError } from '../../shared/errors'
import { AUTO, isHubsOwn, LOCAL, placeOfRepo } from '../../shared/machine'
import { fetchWarningOf, onBaseOf, type Project } from '../../shared/project'
import type { Agents } from '../agents/catalog'
import type { Caller, Place } from '../platform/handlers'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import type { Platform } from '../platform/platform'
import type { CreateRequest } from '../sessions/create/request'
import type { Elsewhere } from '../sessions/elsewhere'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import type { Surveys } from '../worktrees/watch/surveys'
import type { Worktrees } from '../worktrees/worktrees'
import type { Errands } from './errands'
import type { Hub } from './hub'
import type { Lending } from './lending'
import type { Replica } from './replica'
import { pulseHere } from './serving'
import type { StandIns } from './stand-ins'

/** What one more agent takes, with its builds. */
const AGENT = { bytes: 400e6, cores: 0.25 }
/** For this long, a new agent does not show in its machine's memory and load yet. */
const WARMING_UP_MS = 60_000

export type StartingNeeds = Pick<Platform, 'config' | 'peers'> & {
  agents: Agents
  projects: Projects
  worktrees: Worktrees
  surveys: Surveys
  sessions: Sessions
  elsewhere: Elsewhere
  standIns: StandIns
  lending: Lending
}

/** The machine that a place is on, with null for this one. Undefined if it can be made on any. */
export function machineOfPlace(place: Place): string | null | undefined {
  if (place.kind === 'mirror') return place.source.machine
  if (place.kind === 'existing-worktree') return place.worktree.machine ?? null
  return place.kind === 'new-worktree' ? placeOfRepo(place.repo)?.machine : undefined
}

export type Starting = ReturnType<typeof createStarting>

/** On the hub, chooses the machine of a new session, and starts it there. */
export function createStarting(
  needs: StartingNeeds,
  { hub, replica, errands }: { hub: Hub; replica: Replica; errands: Errands },
) {
  const { config, peers, agents, projects, worktrees, surveys, sessions, elsewhere, standIns, lending } = needs
  const planning = keyedQueue()
  let recent: { machine: string | null; at: number }[] = []

  /** Fails unless the agent can be started there. One of the user's own brings its table, but no built-in one does. */
  async function requireAgent(machine: string | null, wanted: string): Promise<unknown> {
    if (!machine) return agents.locate(agents.named(wanted).agent)
    const name = agents.names().find((each) => each.toLowerCase() === wanted.toLowerCase()) ?? wanted
    const table = agents.isBuiltIn(name) ? undefined : config.current().agents[name]
    return peers
      .get(machine)
      .call('guest.agent', { name, table })
      .catch((error: unknown) => {
        if (!(error instanceof SennitError) || error.code === 'unreachable') throw error
        throw new SennitError(error.code, `On ${machine}: ${error.message}`, { hint: error.hint })
      })
  }

  /** Of the machines that have the agent, the one on which most more agents would fit. */
  async function roomiest(agent: string, mayLeave: boolean): Promise<string | null> {
    const others = mayLeave ? hub.all().filter(({ peer }) => peer.isConnected()) : []
    const candidates = [
      { machine: null, pulse: pulseHere(), check: () => requireAgent(null, agent) },
      ...others.map(({ peer, shown }) => ({
        machine: shown().name,
        pulse: peer.latest()?.pulse ?? pulseHere(),
        check: () => peer.whileAnswering(() => requireAgent(shown().name, agent)),
      })),
    ]
    const checks = await Promise.allSettled(candidates.map(({ check }) => check()))
    recent = recent.filter(({ at }) => Date.now() - at < WARMING_UP_MS)
    const roomOn = ({ machine, pulse: { freeBytes, cores, load } }: (typeof candidates)[number]) =>
      Math.min(freeBytes / AGENT.bytes, (cores - load) / AGENT.cores) -
      recent.filter((each) => each.machine === machine).length
    const able = candidates.filter((_, index) => checks[index]?.status === 'fulfilled')
    const machine = able.toSorted((a, b) => roomOn(b) - roomOn(a))[0]?.machine ?? null
    recent.push({ machine, at: Date.now() })
    return machine
  }

  /** Null is this machine. */
  async function machineFor(place: Place, { on, agent }: Pick<CreateRequest, 'on' | 'agent'>): Promise<string | null> {
    const bound = machineOfPlace(place)
    if (on === undefined) return bound ?? null
    if (on.toLowerCase() === AUTO) {
      if (bound !== undefined) return bound
      const mayLeave =
        place.kind !== 'new-worktree' ||
        (await lending.refuseUnlendable(place.repo).then(
          () => true,
          () => false,
        ))
      return roomiest(agent ?? config.current().default_agent, mayLeave)
    }
    const wanted = hub.named(on)
    if (bound === undefined || bound === wanted) return wanted
    const where = bound ?? LOCAL
    const causes: Partial<Record<Place['kind'], string>> = {
      mirror: `A mirror cannot be on another machine than its source, which is on ${where}.`,
      'existing-worktree': `That worktree is on ${where}, so a session in it has to be too.`,
    }
    throw new SennitError('invalid-input', causes[place.kind] ?? `That project exists only on ${where}.`, {
      hint: 'Leave --on out.',
      windowHint: 'Choose that machine.',
    })
  }

  /** Sends a planned worktree's commit, and starts the session in it. Its stand-in holds the branch here meanwhile. */
  async function startInPlanned(
    machine: string,
    project: Project,
    guest: Required<Pick<GuestSession, 'worktree'>> & GuestSession & { name: string },
    options: { isNewBranch: boolean; caller: Caller; onHeld?: () => void },
  ) {
    const { id, branch, commit, onBase, forkOwner } = guest.worktree
    const { name, ...wanted } = guest
    const planned = { id, name, machine, branch, forkOwner, ...onBase }
    try {
      return await standIns.whileStarting(project, planned, { commit, isNewBranch: options.isNewBranch }, async () => {
        options.onHeld?.()
        await lending.lend(machine, project, { commits: [commit], forSetup: true })
        return peers.get(machine).call('guest.start', { guest: wanted }, { caller: options.caller })
      })
    } catch (error) {
      if (!elsewhere.worktrees.get(id)) standIns.remove(id)
      throw error
    }
  }

  /** For a project of this machine, which has the tasks and can ask the forge. */
  async function startGuest(machine: string, repo: string, place: Place, asked: CreateRequest, caller: Caller) {
    if (asked.continue)
      throw new SennitError('invalid-input', 'That conversation is on this machine.', {
        hint: 'Continue it here, and then move the session.',
      })
    if (place.kind === 'new-worktree') await lending.refuseUnlendable(repo)
    const project = projects.add(repo)
    if (!worktrees.at(repo)) await worktrees.refresh(project)
    return sessions.createElsewhere(
      { machine, repo, place },
      asked,
      caller,
      async ({ task, on: _on, ...settled }, wishes) => {
        const request = { ...settled, id: newId() }
        const guest = { request, projectId: project.id }
        const granted = caller.kind === 'user' ? request.permissions : undefined
        if (task ?? granted) elsewhere.setCard(request.id, () => ({ task, granted }))
        // If the link cuts the start off, the task is given back, and so the session must not turn up and keep it.
        const undo = errands.inCaseOfFailure(
          task
            ? [
                {
                  machine,
                  delete: request.id,
                  isUnconfirmed: true,
                  failure: `A second ${request.name} goes on running`,
                },
              ]
            : [],
        )
        const starting = new Promise<StartedSession>((resolve, reject) => {
          if (place.kind !== 'new-worktree')
            return resolve(peers.get(machine).call('guest.start', { guest }, { caller }))
          // The next plan has to see this one's branch.
          planning(repo, async () => {
            const { branch, commit, start, onBase } = await worktrees.plan(repo, { ...wishes, name: request.name })
            const worktree = {
              id: newId(),
              branch,
              commit,
              onBase: onBaseOf(onBase),
              byAgent: wishes.byAgent,
              forkOwner: wishes.forkOwner,
            }
            await new Promise<void>((onHeld) => {
              const started = startInPlanned(
                machine,
                project,
                { ...guest, worktree, name: request.name },
                { isNewBranch: start !== null, caller, onHeld },
              )
              started.then(resolve, reject).finally(onHeld)
            })
          }).catch(reject)
        })
        const session = await starting.then(
          (started) => replica.resultHere(machine, started),
          async (error: unknown): Promise<StartedSession> => {
            const isCutOff = hasCode(error, 'unreachable')
            const reported = isCutOff && elsewhere.byId(request.id)
            if (reported) return reported
            elsewhere.dropCard(request.id)
            await (isCutOff ? undo.failed() : undo.succeeded())
            throw error
          },
        )
        await undo.succeeded()
        const warnings = [fetchWarningOf(projects.get(project.id) ?? project) ?? [], session.warnings ?? []].flat()
        return { ...session, ...(warnings.length > 0 && { warnings }) }
      },
    )
  }

  /** A machine must not come by a project's history and its copied secrets just by asking for them. */
  function refuseUnlent(repo: string, from: string, to: string): void {
    if (placeOfRepo(repo) || [from, to].some((machine) => lending.isLent(machine, projects.at(repo)?.id ?? ''))) return
    throw new SennitError('forbidden', `An agent on ${from} cannot send ${repo} to ${to}, which has never had it.`, {
      hint: 'Ask the user to start a session of it there.',
    })
  }

  /** Resolves to undefined if the session is for this machine. */
  async function startIfElsewhere(
    place: Place,
    asked: CreateRequest,
    caller: Caller,
  ): Promise<StartedSession | undefined> {
    const machine = await machineFor(place, asked)
    if (machine && caller.via && place.kind === 'new-worktree') refuseUnlent(place.repo, caller.via, machine)
    const parent =
      caller.kind === 'agent' ? worktrees.byId(elsewhere.byId(caller.session)?.worktreeId ?? '') : undefined
    // A child starts on its parent's commits.
    if (parent && place.kind === 'new-worktree') await surveys.take(parent.id)
    if (!machine) return undefined
    const agent = asked.agent ?? config.current().default_agent
    await requireAgent(machine, agent)
    const { on: _on, repo: _repo, ...rest } = { ...asked, agent }
    const [request, projectId] =
      place.kind === 'mirror'
        ? [{ ...rest, mirror: place.source.id }, place.source.projectId]
        : place.kind === 'existing-worktree'
          ? [{ ...rest, worktree: place.worktree.id }, place.worktree.projectId]
          : [rest, null]
    const repo = place.kind === 'new-worktree' ? place.repo : projects.get(projectId ?? '')?.path
    if (repo && !placeOfRepo(repo)) return startGuest(machine, repo, place, request, caller)
    const where = place.kind === 'scratch' ? { noRepo: true } : { repo: placeOfRepo(repo ?? '')?.path }
    const { upstreamOnly: _upstreamOnly, ...input } = { ...request, ...where }
    return replica.resultHere(machine, await peers.get(machine).call('session.create', input, { caller }))
  }

  return {
    requireAgent,
    machineFor,
    startInPlanned,
    startIfElsewhere,

    create: async (request: CreateRequest, caller: Caller) =>
      (await startIfElsewhere(await sessions.subjects.place(request, caller), request, caller)) ??
      sessions.create(request, caller),

    placement: {
      async check(machines: string[], repo: string, agent: string): Promise<void> {
        for (const name of machines.filter((each) => each.toLowerCase() !== AUTO)) {
          const machine = hub.named(name)
          if (machine) await lending.refuseUnlendable(repo)
          // One that is away is asked when it gets a task.
          if (!machine || peers.get(machine).isConnected()) await requireAgent(machine, agent)
        }
      },
      reachable: (machines: string[]) =>
        machines.filter((name) => {
          const link = hub.all().find(({ shown }) => shown().name.toLowerCase() === name.toLowerCase())
          return link ? link.peer.isConnected() : isHubsOwn(name) || name.toLowerCase() === AUTO
        }),
    },
  }
}
