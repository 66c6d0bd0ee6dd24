import { contract, onlyLooks, type Input, type OperationName, type Output } from '../../../shared/contract'
import { explain, hasCode, SennitError } from '../../../shared/errors'
import { HUB, LOCAL, placeOfRepo } from '../../../shared/machine'
import { ownerOfTerminal, type Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { folded } from '../../documents/keys'
import { sessionsIn, USER, type Subject } from '../../platform/handlers'
import type { Platform } from '../../platform/platform'
import { openInEditor } from '../../worktrees/handlers'
import type { Hub } from '../hub'
import { ownHub } from '../identity'
import type { Replica } from '../replica'
import { machineOfPlace, type Starting, type StartingNeeds } from '../starting'
import { createForwarding, type Routed, type Routes } from './forwarding'
import { gatheredRoutes } from './gathered'

/** What is done for a session on its project's own machine, wherever the session runs. */
const AT_HOME = /^(pr\.|landing\.|session\.(land|describe)$|conflict\.tell$|commit\.message$)/
const LANDS = /^(landing\.|session\.land$)/
/** What a copy of a project leaves to the hub. */
const OF_THE_ORIGINAL = /^(kb|store|dispatch|github)\./
/** These work with a session's base or its project's commands, which its copy must have first. */
const NEEDS_CURRENT_COPY = /^(check\.run|tab\.open|setup\.retry|session\.(update|fork)|project\.commands)$/

export type RouterNeeds = StartingNeeds & Pick<Platform, 'db' | 'events' | 'paths' | 'environment'>

interface Parts {
  hub: Hub
  replica: Replica
  starting: Starting
  forwardPorts: (worktreeId: string) => Promise<void>
}

const isWorktree = (subject: Subject): subject is Worktree =>
  typeof subject === 'object' && subject !== null && 'conflicts' in subject

function refuseMoving(sessions: Session[]): void {
  const moving = sessions.find(({ isMoving }) => isMoving)
  if (moving)
    throw new SennitError('conflict', `${moving.name} is being moved to another machine.`, {
      hint: 'Try again once it is there.',
    })
}

/** Sends each call to the engine that has its subject, so that no client needs to know of machines. */
export function createRouter(needs: RouterNeeds, { hub, replica, starting, forwardPorts }: Parts) {
  const { db, events, peers, projects, worktrees, sessions, elsewhere, lending } = needs
  const { everywhere } = sessions
  const forwarding = createForwarding(peers, replica)
  const { forward, towards } = forwarding
  const hasHub = () => peers.linked.has(HUB)

  /** Where an operation on a session is run. Null is here. */
  function machineFor(name: OperationName, { machine, projectId, worktreeId }: Session): string | null {
    const project = projects.get(projectId ?? '')
    if (!project || !AT_HOME.test(name)) return machine
    // A branch that is being worked on takes landings where its files are.
    const base = worktrees.byId(worktreeId)?.base ?? ''
    const isStackedThere =
      machine && LANDS.test(name) && worktrees.onBranch(project.id, base).some((lower) => lower.machine === machine)
    return project.isCopy ? HUB : isStackedThere ? machine : null
  }

  function machineOfTerminal(terminal: string): string | null {
    const id = ownerOfTerminal(terminal)
    // What has come back from the trash here may meanwhile have been claimed by a machine.
    const own = worktrees.byId(id)
    if (own && !own.machine) return null
    return (elsewhere.byId(id) ?? elsewhere.worktrees.get(id))?.machine ?? null
  }

  /** Runs a call once for each machine that has some of its sessions. */
  function split<Name extends 'session.wait' | 'session.land' | 'session.delete' | 'session.clear' | 'pause.end'>(
    call: Routed<Name>,
    signal = call.context.signal,
  ) {
    const all = sessionsIn(call.subject)
    const targetOf = (session: Session) => towards(machineFor(call.name, session))
    const targets = all.length > 0 ? [...new Set(all.map(targetOf))] : [null]
    return targets.map((machine) => {
      const some = all.filter((session) => targetOf(session) === machine)
      const changes = { sessions: some.map(({ id }) => id) } as Partial<Input<Name>>
      return {
        some,
        outcome: machine ? forward(machine, call, changes, signal) : call.here({ subject: some, signal }),
      }
    })
  }
  const joined = async (call: Routed<'session.clear'> | Routed<'pause.end'>) =>
    (await Promise.all(split<'session.clear' | 'pause.end'>(call).map(({ outcome }) => outcome))).flat()

  async function prepareCopy(name: OperationName, machine: string, projectId: string | null): Promise<void> {
    const project = projects.get(projectId ?? '')
    if (!project || hasHub() || !NEEDS_CURRENT_COPY.test(name)) return
    if (name === 'session.update') await worktrees.bases.fetch(project.path, { maxAgeMs: 0 })
    await lending.lend(machine, project, { forSetup: name === 'setup.retry' || name === 'check.run' })
  }

  /** The usual way: to the machine of the session, worktree or project that the call is about. */
  async function bySubject(call: Routed): Promise<Output<OperationName>> {
    const { name, subject, context } = call
    const kind = contract[name].subject
    const [session] = kind === 'session' ? sessionsIn(subject) : []
    const checkout =
      typeof subject === 'object' && subject !== null && 'repo' in subject && 'worktree' in subject
        ? subject
        : undefined
    const worktree = isWorktree(subject) ? subject : checkout?.worktree
    const machine = session ? machineFor(name, session) : worktree?.machine
    if (machine) {
      await prepareCopy(name, machine, session?.projectId ?? worktree?.projectId ?? null)
      return forward(
        machine,
        call,
        session ? { session: session.id } : { worktree: worktree?.id, ...(checkout && { repo: undefined }) },
      )
    }
    const repo = typeof subject === 'string' ? subject : (checkout?.repo ?? '')
    const [place, project] = [placeOfRepo(repo), projects.at(repo)]
    if (place) return forward(place.machine, call, { repo: hasHub() ? repo : place.path })
    if (project?.isCopy && OF_THE_ORIGINAL.test(name)) return forward(HUB, call, { repo: project.id })
    const isSharedStore = kind === 'store' && subject === null && hasHub() && context.caller.session
    return isSharedStore ? forward(HUB, call) : call.here()
  }

  async function refuseLinkAcross(call: Routed<'link.add'> | Routed<'link.remove'>): Promise<Session> {
    const { subject: session, input, context } = call
    const worktree = await sessions.subjects.worktree(input, context.caller)
    if ((worktree.machine ?? null) !== session.machine) {
      const places = `${session.name} is on ${session.machine ?? LOCAL}, and that worktree on ${worktree.machine ?? LOCAL}`
      throw new SennitError('invalid-input', `A link cannot reach across machines: ${places}.`, {
        hint: 'Move one of them, or send a message.',
      })
    }
    return session.machine
      ? forward<'link.add' | 'link.remove'>(session.machine, call, { session: session.id, worktree: worktree.id })
      : call.here()
  }

  function toRivals<Name extends 'rivals.compare' | 'rivals.judge'>(call: Routed<Name>): Promise<Output<Name>> {
    const wanted = folded(call.input.rivals)
    const rival =
      everywhere.all().findLast(({ rivalry }) => rivalry && folded(rivalry.name) === wanted) ?? everywhere.find(wanted)
    return rival?.machine ? forward(rival.machine, call) : call.here()
  }

  /** For a path that is written as `box:~/api`. */
  function toPath<Name extends 'project.add' | 'folder.list'>(call: Routed<Name>) {
    const place = placeOfRepo(call.input.path)
    const machine = place && hub.named(place.machine)
    const input = { path: place?.path ?? call.input.path }
    return {
      machine,
      outcome: machine ? forward(machine, call, input as Partial<Input<Name>>) : call.here({ input: input as never }),
    }
  }

  function wait(call: Routed<'session.wait'>): Promise<Session[]> {
    const done = new AbortController()
    const by = call.context.caller.session
    const waits = split(call, AbortSignal.any([call.context.signal, done.signal])).map(({ some, outcome }) => {
      const ids = some.flatMap(({ id, machine }) => (machine ? id : []))
      if (by && ids.length > 0)
        events.emitLocal('sessions:awaited', { by, ids, status: call.input.status, ended: outcome.catch(() => []) })
      return outcome
    })
    return (call.input.any ? Promise.race(waits) : Promise.all(waits).then((all) => all.flat())).finally(() =>
      done.abort(),
    )
  }

  /** The original of a move never arrives, and in the end is gone. */
  const waitThroughMoves = (call: Routed<'session.wait'>): Promise<Session[]> =>
    wait(call).catch((error: unknown) => {
      const ids = call.subject.map((session) => elsewhere.latestOf(session).id)
      if (!hasCode(error, 'not-found') || call.subject.every(({ id }) => ids.includes(id))) throw error
      return waitThroughMoves({ ...call, subject: ids.map(everywhere.get) })
    })

  const onBoth: Routes = {
    async 'session.list'({ input: { repo, status }, context: { caller }, here }) {
      if (hasHub() && !caller.session) return here()
      const path = repo && (await sessions.subjects.project({ repo }, USER))
      return everywhere.all().filter((each) => (!path || each.repo === path) && (!status || each.status === status))
    },

    // This way a session can be looked at while its machine is out of reach.
    'session.get': ({ here }) => here(),

    'session.wait': waitThroughMoves,

    async 'session.clear'(call) {
      // What a pull request needs is the hub's to show, and so to dismiss.
      for (const { id } of call.subject.filter(({ machine }) => machine))
        elsewhere.setCard(id, (card) =>
          card.pullRequestNeed ? { ...card, pullRequestNeed: { ...card.pullRequestNeed, isDismissed: true } } : card,
        )
      return joined(call)
    },
    'pause.end': joined,

    async 'session.land'(call) {
      const parts = split(call).map(({ some, outcome }) =>
        outcome.catch(async (error: unknown) => {
          if (!hasCode(error, 'unreachable')) throw error
          const results = some.map(({ name }) => ({
            session: name,
            state: 'refused' as const,
            text: `Not landed. ${explain(error)}`,
          }))
          for (const result of results) await call.context.send(result)
          return results
        }),
      )
      return (await Promise.all(parts)).flat()
    },

    async 'session.delete'(call) {
      const { keeping } = call.input
      const isKeptElsewhere =
        keeping && call.subject.some(({ machine }) => machine !== everywhere.byId(keeping)?.machine)
      const routed =
        isKeptElsewhere && everywhere.byId(keeping) ? { ...call, input: { ...call.input, keeping: undefined } } : call
      const parts = split(routed).map(({ some, outcome }) =>
        outcome.catch((error: unknown) => {
          if (!hasCode(error, 'unreachable')) throw error
          return { deleted: [], failed: some.map(({ name }) => ({ name, reason: explain(error) })) }
        }),
      )
      const all = await Promise.all(parts)
      return { deleted: all.flatMap(({ deleted }) => deleted), failed: all.flatMap(({ failed }) => failed) }
    },

    'link.add': refuseLinkAcross,
    'link.remove': refuseLinkAcross,
  }

  const onHub: Routes = {
    ...onBoth,
    ...gatheredRoutes(needs, forwarding),
    'session.move': ({ here }) => here(),
    'rivals.compare': toRivals,
    'rivals.judge': toRivals,
    'project.add': (call) => toPath(call).outcome,

    async 'folder.list'(call) {
      const { machine, outcome } = toPath(call)
      return (await outcome).map((folder) => (machine ? { ...folder, path: `${machine}:${folder.path}` } : folder))
    },

    async 'state.get'({ here }) {
      const state = await here()
      const own = state.worktrees.filter(({ machine }) => !machine)
      return {
        ...state,
        projects: [...state.projects, ...elsewhere.projects.all()],
        worktrees: [...own, ...replica.worktrees()],
        sessions: everywhere.all(),
      }
    },

    'project.list': async ({ here }) => [...(await here()), ...elsewhere.projects.all()],

    async 'worktree.list'({ input, here }) {
      const repo = input.repo && (await sessions.subjects.project(input, USER))
      const own = placeOfRepo(repo ?? '') ? [] : await here()
      const project = [...projects.all(), ...elsewhere.projects.all()].find(({ path }) => path === repo)
      return [
        ...own.filter(({ machine }) => !machine),
        ...replica.worktrees().filter(({ projectId }) => !repo || projectId === project?.id),
      ]
    },

    'agent.list'(call) {
      const machine = hub.named(call.input.on ?? LOCAL)
      return machine ? forward(machine, call, { on: undefined }) : call.here()
    },

    'session.create': async ({ input, subject, context, here }) =>
      (await starting.startIfElsewhere(subject, input, context.caller)) ?? here(),

    async 'session.switch'(call) {
      const { id, machine } = call.subject
      if (!machine) return call.here()
      await starting.requireAgent(machine, call.input.agent)
      return forward(machine, call, { session: id })
    },

    async 'rivals.start'(call) {
      const { subject: repo, input } = call
      const agents = input.agents ?? [needs.config.current().default_agent]
      const machine = await starting.machineFor({ kind: 'new-worktree', repo }, { on: input.on, agent: agents[0] })
      if (!machine) return call.here()
      for (const agent of new Set(agents)) await starting.requireAgent(machine, agent)
      const place = placeOfRepo(repo)
      if (place) return forward(machine, call, { agents, on: undefined, repo: place.path })
      await lending.refuseUnlendable(repo)
      const project = projects.add(repo)
      await worktrees.bases.fetch(repo, { branches: [input.base ?? []].flat(), isHurried: true })
      await lending.lend(machine, project, { forSetup: true, bases: [input.base ?? []].flat() })
      return forward(machine, call, { agents, on: undefined, repo: project.id })
    },

    async 'tab.open'(call) {
      const { id, machine, projectId, worktreeId } = call.subject
      if (!machine) return call.here()
      await prepareCopy(call.name, machine, projectId)
      const tab = await forward(machine, call, { session: id })
      await forwardPorts(worktreeId)
      return tab
    },

    async 'worktree.openInEditor'({ subject, here }) {
      const { machine, path } = elsewhere.worktrees.get(subject.id) ?? subject
      if (!machine) return here()
      await openInEditor(needs, path, hub.get(machine).shown().destination)
      return null
    },

    'terminal.awaitPrompt'(call) {
      const machine = machineOfTerminal(call.input.terminal)
      return machine ? forward(machine, call) : call.here()
    },

    'message.list'(call) {
      const session = call.input.session === undefined ? undefined : everywhere.get(call.input.session)
      return session?.machine ? forward(session.machine, call, { session: session.id }) : call.here()
    },
  }

  /** Asks the hub, which sees all machines. While that is away, this machine's own answer will do. */
  function askHubIfThere<Name extends 'search.all' | 'conflict.list'>(call: Routed<Name>): Promise<Output<Name>> {
    const { caller } = call.context
    const repo = projects.at(call.input.repo ?? '')?.id ?? call.input.repo
    if (!caller.session) return call.here()
    const asked = peers.get(HUB).whileAnswering(() => forward(HUB, call, { repo } as Partial<Input<Name>>))
    return asked.catch((error: unknown) => (hasCode(error, 'unreachable') ? call.here() : Promise.reject(error)))
  }
  const topicsOnHub = <Name extends 'message.read' | 'message.ack' | 'message.subscribe'>(call: Routed<Name>) =>
    call.input.topic && call.context.caller.session ? forward(HUB, call) : call.here()

  const onMachine: Routes = {
    ...onBoth,
    'search.all': askHubIfThere,
    'conflict.list': askHubIfThere,
    'message.read': topicsOnHub,
    'message.ack': topicsOnHub,
    'message.subscribe': topicsOnHub,
    'topic.list': (call) => (call.context.caller.session ? forward(HUB, call) : call.here()),

    'conversation.read'(call) {
      const session = everywhere.only(call.input.session ?? '')
      return session?.machine ? forward(HUB, call, { session: session.id }) : call.here()
    },

    /** A plain child is started here, so that it does not need the hub. */
    async 'session.create'(call) {
      const { input, subject: place } = call
      const name = ownHub(db).get()?.name ?? ''
      const on = input.on && ![LOCAL, name.toLowerCase()].includes(input.on.toLowerCase()) ? input.on : undefined
      const projectId =
        place.kind === 'new-worktree'
          ? projects.at(place.repo)?.id
          : place.kind === 'existing-worktree'
            ? place.worktree.projectId
            : undefined
      const isCopy = projects.get(projectId ?? '')?.isCopy
      if (isCopy && input.inPlace)
        throw new SennitError('invalid-input', 'The main checkout of this project is on the hub.', {
          hint: 'Use a worktree.',
        })
      const isForeign = Boolean(machineOfPlace(place))
      if (!on && !isForeign && !(isCopy && (input.task ?? input.issue ?? input.pr) !== undefined)) return call.here()
      const named =
        place.kind === 'mirror'
          ? { mirror: place.source.id }
          : place.kind === 'existing-worktree'
            ? { worktree: place.worktree.id }
            : {}
      return forward(HUB, call, {
        ...named,
        repo: projectId ?? input.repo,
        on: on ?? (isForeign && !input.on ? undefined : name),
      })
    },
  }

  return {
    machineOfTerminal,

    route(this: void, call: Routed): Promise<unknown> {
      const { name, input, context } = call
      // What the hub sends has been routed already.
      if (context.caller.via === HUB || (peers.linked.size === 0 && !('on' in input) && name !== 'project.add'))
        return call.here()
      // On another machine, a person can still free a session whose hub has gone for good.
      if (!hasHub() && !onlyLooks(name)) refuseMoving(sessionsIn(call.subject))
      const special = (hasHub() ? onMachine : onHub)[name]
      return special ? Reflect.apply(special, undefined, [call]) : bySubject(call)
    },
  }
}
