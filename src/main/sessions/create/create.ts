import { existsSync } from 'node:fs'
import type { ValidInput } from '../../../shared/contract'
import { explain, SennitError } from '../../../shared/errors'
import type { LeftOut } from '../../../shared/left-out'
import { MAX_NAME_LENGTH, nameProblem, type Session } from '../../../shared/session'
import { startOf } from '../../../shared/shorten'
import { isDiskFull, retryWhileDiskFull } from '../../platform/disk-full'
import type { Caller, Place } from '../../platform/handlers'
import { logFailure } from '../../platform/log'
import { freshName } from '../../worktrees/fresh-name'
import type { Draft } from '../../worktrees/maker'
import { repoConfig } from '../../worktrees/repo-config'
import type { Launcher } from '../launch/launcher'
import type { PlanLaunch } from '../launch/plan'
import type { Outline, Participants } from '../participants'
import { publicPart, startFolderOf, type Choices, type SessionRecord } from '../record'
import type { SubjectFinders } from '../subjects'
import { handoverFrom } from '../switch-agent'
import type { Uses } from '../uses'
import { canBeHeldTo, refuseUnsupported } from './agent-choice'
import { checkDelegation, refuseOrchestratorName, widthOf } from './delegation'
import { nameFromPrompt } from './names'
import { newRows, type RowNeeds } from './new-rows'
import { placePlanner, type PlacePlan } from './place'
import type { CreateRequest } from './request'

interface Wanted {
  id: string
  request: CreateRequest & { name: string }
  /** The id of the session that this one mirrors, which is made with it and is itself no mirror. */
  mirrorOf?: string
  /** The id of an earlier one, on whose commit and base this one starts. */
  startsLike?: string
}

/** Runs a step of making several sessions, and names this session in the error if the step fails. */
export function onBehalfOf<T>(name: string, step: () => Promise<T> | T): Promise<T> {
  return Promise.resolve()
    .then(step)
    .catch((error: unknown) => {
      const { code, message, hint, windowHint } =
        error instanceof SennitError ? error : new SennitError('internal', explain(error))
      throw new SennitError(code, `Nothing was started, because of ${name}: ${message}`, { hint, windowHint })
    })
}

type FromEngine = Uses<
  'events' | 'config' | 'environment' | 'agents' | 'worktrees' | 'setup' | 'participants' | 'everywhere'
>

interface Needs extends FromEngine, RowNeeds {
  launcher: Launcher
  subjects: SubjectFinders
  plan: PlanLaunch
}

export type SessionCreator = ReturnType<typeof sessionCreator>

export function sessionCreator(needs: Needs) {
  const { db, config, events, store, everywhere, worktrees, setup, agents, participants, launcher, subjects } = needs
  const rows = newRows(needs)
  const places = placePlanner(needs)
  const choosePlace = async (request: CreateRequest, caller: Caller) =>
    places.plan(await subjects.place(request, caller), request, caller)
  /** Names of sessions that are being made and have no row yet. */
  const reserved = new Set<string>()
  /** Parents that were refused a child because of a limit. The user is told once for each. */
  const reportedAtLimit = new Set<string>()
  const isTaken = (name: string) => reserved.has(name.toLowerCase()) || store.find(name) !== undefined

  const isTakenAnywhere = (name: string) => isTaken(name) || everywhere.find(name) !== undefined
  const callerOf = (id: string) => everywhere.asCaller(id) ?? everywhere.get(id)

  /** A name that is asked for need only be free on its machine. */
  function chooseName(request: CreateRequest, agent: string, after?: string, isTakenThere = isTaken): string {
    const ideas = [after, nameFromPrompt(request.task?.split('/').at(-1) ?? request.prompt ?? ''), agent]
    const wanted =
      request.name ?? freshName(ideas.find((idea) => idea && !nameProblem(idea)) ?? 'session', isTakenAnywhere)
    if (!isTakenThere(wanted)) return wanted
    throw new SennitError('conflict', `A session called "${wanted}" already exists.`, {
      hint: `Pick another name, such as ${freshName(wanted, isTakenAnywhere)}.`,
    })
  }

  /** Settles the agent, its model and its permissions, so that a bad choice is refused before anything is made. */
  async function chooseAgent(request: CreateRequest, caller: Caller, repo: string | null) {
    const parent = everywhere.asCaller(caller.session)
    const { name, agent } = agents.named(request.agent ?? config.current().default_agent)
    // A repository's default may be wider than the agent that is delegating.
    const ofRepo = repo && caller.kind === 'user' ? repoConfig(config, repo)?.permissions : undefined
    const permissions = request.permissions ?? parent?.permissions ?? ofRepo ?? null
    if (caller.kind === 'agent') checkDelegation(agents, callerOf(caller.session), { agent: name, permissions })
    // A parent that only plans must not get round that through a child.
    refuseUnsupported(name, agent, {
      ...request,
      permissions: permissions === 'plan' ? permissions : request.permissions,
    })
    if (agent.isShell && request.attach?.length)
      throw new SennitError('invalid-input', 'A shell takes no attachments.', { hint: 'Choose an agent.' })
    await agents.locate(agent)
    return {
      agent: name,
      isShell: agent.isShell ?? false,
      permissions,
      parent: parent?.id ?? null,
      model: request.model ?? null,
      effort: request.effort ?? null,
      args: request.args,
    }
  }

  /** Agents that start agents must not be able to go on for ever. */
  function checkLimits(parent: Session): void {
    const { depth, live_sessions: most } = config.current().limits
    const live = new Set([
      ...reserved,
      ...store.all().flatMap(({ name, status }) => (status === 'stopped' ? [] : name.toLowerCase())),
    ])
    const isTooDeep = everywhere.ancestorsOf(parent).length >= depth
    if (!isTooDeep && live.size < most) return
    const cause = isTooDeep ? `children may be ${depth} levels deep` : `${most} sessions are live`
    const message = `${parent.name} cannot start another session: ${cause}.`
    const hint = `Stop some, or raise ${isTooDeep ? 'depth' : 'live_sessions'} under [limits] in config.toml.`
    if (!reportedAtLimit.has(parent.id)) events.emitLocal('notice:user', `${message} ${hint}`)
    reportedAtLimit.add(parent.id)
    throw new SennitError('limit', message, { hint })
  }

  async function start(
    choices: Choices,
    place: PlacePlan,
    caller: Caller,
    { id, keep }: CreateRequest,
  ): Promise<SessionRecord> {
    const draft = await place.make(choices.name)
    let session: SessionRecord | undefined
    try {
      session = db.transaction(() => {
        const added = rows.add(choices, draft, id)
        keep?.(publicPart(added))
        return added
      })()
      const source = store.byId(session.forkOf ?? '')?.worktreeId
      if (draft.paths.length > 0) await setup.begin(session.worktreeId, caller, source)
      const started = await launcher.start(session.id, session.origin ? undefined : caller)
      await setup.waitForQuickHook(session.worktreeId)
      return store.byId(session.id) ?? started
    } catch (error) {
      const undone = retryWhileDiskFull(async () => {
        if (session && store.byId(session.id)) await rows.takeBack([session])
        await draft.undo()
      }).catch(logFailure(`Taking back ${choices.name}`))
      // On a full disk the caller gets the error at once, and the undoing goes on when there is room.
      if (!isDiskFull(error)) await undone
      throw error
    }
  }

  /** Settles the choices of a new session, and reserves its name until `release`. It makes nothing. */
  async function choose(place: PlacePlan, request: CreateRequest, caller: Caller, source?: SessionRecord) {
    const chosen = await chooseAgent(request, caller, place.repo)
    if (caller.kind === 'agent') checkLimits(callerOf(caller.session))
    const origin = source ?? store.byId(place.mirrorOf ?? '')
    const after = origin && `${startOf(origin.name, MAX_NAME_LENGTH - 12)}-${source ? 'fork' : 'review'}`
    const name = chooseName(request, chosen.agent, after)
    if (caller.kind === 'agent') refuseOrchestratorName(name)
    const { conversation, forkedConversation: inherited = null } = source?.inner ?? {}
    const own = conversation?.started ? { id: conversation.id, transcript: conversation.transcript } : inherited
    const choices = {
      ...chosen,
      name,
      prompt: request.prompt?.trim() ? request.prompt : null,
      origin: request.origin ?? null,
      summary: request.summary,
      handover: request.handover,
      attach: request.attach,
      dir: request.dir,
      rivalry: request.rivalry,
      luggage: request.luggage,
      task: request.task ?? null,
      repo: place.repo,
      mirrorOf: place.mirrorOf ?? null,
      forkOf: source?.id ?? null,
      allowsConcurrent: request.allowConcurrent ?? false,
      forkedConversation:
        request.conversation ?? (chosen.agent === source?.agent && agents.find(chosen.agent)?.canFork ? own : null),
    }
    reserved.add(name.toLowerCase())
    return choices
  }

  const release = (name: string) => reserved.delete(name.toLowerCase())

  /** Lets other features change `choices`, and undoes their steps if `make` fails. It releases the name. */
  async function afterSteps<T>(
    choices: Outline,
    caller: Caller,
    steps: Participants['beforeStart'],
    make: () => Promise<T>,
  ) {
    const undos: (() => Promise<unknown>)[] = []
    try {
      for (const step of steps) {
        const taken = await step(choices, caller)
        if (taken) undos.unshift(() => taken.undo())
        Object.assign(choices, taken?.changes)
      }
      return await make()
    } catch (error) {
      for (const undo of undos) await undo()
      throw error
    } finally {
      release(choices.name)
    }
  }

  async function createIn(place: PlacePlan, request: CreateRequest, caller: Caller, source?: SessionRecord) {
    const choices = await choose(place, request, caller, source)
    // For a session that the hub has planned, those steps have been taken there.
    const steps = request.id ? [] : participants.beforeStart
    return afterSteps(choices, caller, steps, () => start(choices, place, caller, request))
  }

  async function lookedUp(place: Place, asked: CreateRequest, caller: Caller): Promise<CreateRequest> {
    let request = asked
    for (const lookUp of participants.lookUps) request = { ...request, ...(await lookUp(request, place, caller)) }
    return request
  }

  /** For a place that has been looked up already. */
  async function createAt(place: Place, asked: CreateRequest, caller: Caller) {
    const request = await lookedUp(place, asked, caller)
    return createIn(await places.plan(place, request, caller), request, caller)
  }

  /** Settles what only the project's own machine can, such as a task or an issue, and leaves the rest to `startThere`. */
  async function createElsewhere<T extends Session>(
    { machine, repo, place }: { machine: string; repo: string; place: Place },
    asked: CreateRequest,
    caller: Caller,
    startThere: (request: CreateRequest & { name: string }, wishes: ReturnType<typeof places.wishesOf>) => Promise<T>,
  ): Promise<T> {
    const { keep, ...request } = await lookedUp(place, asked, caller)
    const isTakenThere = (name: string) => everywhere.find(`${name}@${machine}`) !== undefined
    const name = chooseName(request, request.agent ?? 'session', undefined, isTakenThere)
    const { task = null, prompt = null, origin = null, summary } = request
    const outline = { name, repo, task, prompt, origin, summary }
    reserved.add(name.toLowerCase())
    const session = await afterSteps(outline, caller, participants.beforeStart, () => {
      const settled = { name, task: outline.task ?? undefined, prompt: outline.prompt ?? undefined }
      return startThere({ ...request, ...settled, summary: outline.summary }, places.wishesOf(request, caller))
    })
    keep?.(session)
    return session
  }

  /**
   * Makes several sessions or none, ready to launch. Folders come first, as drafts that the next start of the engine
   * takes back, and then every row in one transaction, in which `keep` runs too. `forget` undoes `keep`.
   */
  async function createTogether(wanted: Wanted[], caller: Caller, own?: { keep(): void; forget(): void }) {
    const plans: { id: string; startsLike?: string; place: PlacePlan; choices: Choices }[] = []
    const made: ((typeof plans)[number] & { draft: Draft })[] = []
    let sessions: SessionRecord[] = []
    try {
      const mirrorsLast = wanted.toSorted((a, b) => Number(Boolean(a.mirrorOf)) - Number(Boolean(b.mirrorOf)))
      for (const { id, request, mirrorOf, startsLike } of mirrorsLast) {
        await onBehalfOf(request.name, async () => {
          const source = plans.find((plan) => plan.id === mirrorOf)
          const place = await (source
            ? places.besideSibling(source.id, source.place.repo)
            : choosePlace(request, caller))
          plans.push({ id, startsLike, place, choices: await choose(place, request, caller) })
        })
      }
      for (const plan of plans) {
        const { name } = plan.choices
        const like = made.find(({ id }) => id === plan.startsLike)?.draft
        made.push({ ...plan, draft: await onBehalfOf(name, () => plan.place.make(name, like)) })
      }
      sessions = db.transaction(() => {
        const added = made.map(({ id, choices, draft }) => rows.add(choices, draft, id))
        own?.keep()
        return added
      })()
      // Each launch is planned once beforehand, since once one agent is at work it is too late to take anything back.
      for (const session of sessions)
        await onBehalfOf(session.name, () => needs.plan(session, agents.named(session.agent).agent))
      return sessions
    } catch (error) {
      if (sessions.length > 0) await rows.takeBack(sessions, () => own?.forget())
      for (const { draft } of made.toReversed()) await draft.undo().catch(logFailure('Taking back a worktree'))
      throw error
    } finally {
      for (const { choices } of plans) release(choices.name)
    }
  }

  /** Launches what `createTogether` made. Some may be at work already, so one that fails says so on its card. */
  async function launchTogether(sessions: Session[], caller: Caller): Promise<void> {
    const launches = sessions.map(async ({ id, mirrorOf, worktreeId }) => {
      try {
        if (!mirrorOf && worktrees.get(worktreeId).setup === 'pending') await setup.begin(worktreeId, caller)
        await launcher.start(id)
      } catch (error) {
        launcher.showFailedStart(id, error)
      }
    })
    await Promise.all(launches)
  }

  return {
    createTogether,
    launchTogether,

    create: async (request: CreateRequest, caller: Caller) =>
      createAt(await subjects.place(request, caller), request, caller),
    createAt,
    createIn,
    createElsewhere,
    planPlace: places.plan,

    async fork(source: SessionRecord, { name, prompt, ...wanted }: ValidInput<'session.fork'>, caller: Caller) {
      const { name: agent, agent: adapter } = agents.named(wanted.agent ?? source.agent)
      let leftOut: LeftOut[] = []
      async function make(chosen: string) {
        const draft = await worktrees.fork(worktrees.get(source.worktreeId), chosen)
        leftOut = draft.leftOut
        return draft
      }
      const isWider =
        caller.kind === 'agent' && widthOf(source.permissions) > widthOf(callerOf(caller.session).permissions)
      const permissions =
        !isWider && source.permissions && canBeHeldTo(adapter, source.permissions) ? source.permissions : undefined
      // Arguments may widen what an agent is allowed, so only a person's fork gets them.
      const args = caller.kind === 'user' ? source.inner.args : undefined
      const same = { model: source.model ?? undefined, effort: source.effort ?? undefined, args }
      const handover = agent === source.agent ? undefined : await handoverFrom(needs, source, adapter, prompt)
      const dir = existsSync(startFolderOf(source)) ? source.dir : undefined
      const request = { name, prompt, dir, agent, permissions, handover, ...(agent === source.agent && same) }
      const forked = await createIn({ repo: source.repo, make }, request, caller, source)
      return { forked, leftOut, keptConversation: forked.inner.forkedConversation !== null || handover !== undefined }
    },
  }
}
