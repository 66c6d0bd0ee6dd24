import { writeFileSync } from 'node:fs'
import { dirname, isAbsolute } from 'node:path'
import type { ValidInput } from '../../shared/contract'
import type { Scenario } from '../../shared/contract/scenarios'
import { explain, SennitError } from '../../shared/errors'
import type { Session } from '../../shared/session'
import type { Agents } from '../agents/catalog'
import { USER, type Caller } from '../platform/handlers'
import { newId } from '../platform/ids'
import { keyedQueue } from '../platform/keyed-queue'
import { logFailure } from '../platform/log'
import { expandHome, privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { onBehalfOf } from '../sessions/create/create'
import { manifestPath } from '../sessions/launch/variables'
import type { Participants } from '../sessions/participants'
import type { Sessions } from '../sessions/sessions'
import type { Trash } from '../sessions/trash/trash'
import { listBranches } from '../worktrees/branches'
import { notAddedByAPerson, type Projects } from '../worktrees/projects'
import { repoConfig } from '../worktrees/repo-config'
import type { Worktrees } from '../worktrees/worktrees'
import { memberCalled, readDefinition, type Member } from './definition'
import { asBriefing, manifestOf } from './manifest'
import { membersOf } from './members'
import { readyDefinition } from './ready'
import { scenarioTable, type ScenarioRecord } from './table'

export type Scenarios = ReturnType<typeof createScenarios>

function refuseIfAny(failed: { name: string; reason: string }[], verb: string): void {
  if (failed.length === 0) return
  const lines = failed.map(({ name, reason }) => `${name} was not ${verb}. ${reason}`)
  throw new SennitError('conflict', lines.join('\n'), { hint: 'Put that right, and try again.' })
}

/** Acts on all the sessions at once, and then throws one error that names each failure. */
async function forEach(sessions: Session[], verb: string, act: (id: string) => Promise<unknown>): Promise<void> {
  const failed: { name: string; reason: string }[] = []
  await Promise.all(
    sessions.map(({ id, name }) => act(id).catch((error: unknown) => failed.push({ name, reason: explain(error) }))),
  )
  refuseIfAny(failed, verb)
}

export function createScenarios(
  needs: Pick<Platform, 'db' | 'events' | 'config' | 'git' | 'paths'> & {
    projects: Projects
    worktrees: Worktrees
    agents: Agents
    participants: Participants
    trash: Pick<Trash, 'deleteSessions'>
    sessions: Pick<Sessions, 'byId' | 'find' | 'get' | 'descendantsOf'> &
      Pick<Sessions, 'createTogether' | 'launchTogether' | 'stop' | 'resume'>
  },
) {
  const { config, git, paths, projects, worktrees, agents, participants, trash, sessions } = needs
  const table = scenarioTable(needs, sessions)
  const inOrder = keyedQueue()
  const descendantsOf = (members: Session[]) => members.flatMap(({ id }) => sessions.descendantsOf(id))

  async function checkedRepo({ repo, base, mirror, no_repo }: Member, caller: Caller) {
    if (mirror || no_repo) return undefined
    const reference = repo ?? sessions.byId(caller.session ?? '')?.repo ?? caller.cwd
    if (!reference)
      throw new SennitError('invalid-input', 'It has no repository.', {
        hint: 'Give one with --repo.',
        windowHint: 'Add a project first.',
      })
    const path = await projects.locate(reference)
    if (caller.kind === 'agent' && !projects.at(path) && !repoConfig(config, path)) throw notAddedByAPerson(path)
    if (base) await worktrees.bases.fetch(path, { branches: [base], isHurried: true })
    await worktrees.bases.find(path, await listBranches(git, path), base)
    return path
  }

  /** An agent that Sennit cannot brief is told where its manifest is. A shell's task is a command, so it is left alone. */
  function promptOf({ task, agent: name }: Member, id: string): string | undefined {
    const { agent } = agents.named(name ?? config.current().default_agent)
    if (!task?.trim() || agent.readHook || agent.watch || agent.isShell) return task
    return `${task}\n\nThe scenario's goal, your role, your siblings and how to reach them are in ${manifestPath(paths, id)}`
  }

  function writeManifests(scenario: ScenarioRecord): void {
    const shown = table.show(scenario)
    for (const { id } of table.sessionsOf(scenario)) {
      const path = manifestPath(paths, id)
      privateFolder(dirname(path))
      writeFileSync(path, `${JSON.stringify(manifestOf(shown, id), null, 2)}\n`)
    }
  }

  /** Makes every member or none, and launches nothing. */
  async function make(input: ValidInput<'scenario.start'>, caller: Caller, origin?: { trigger: string }) {
    const source = expandHome(input.source)
    const definition = isAbsolute(source) ? readDefinition(source) : readyDefinition(source)
    const next = table.nextName(definition)
    const session = input.session && sessions.get(input.session).name
    const members = membersOf(definition, next.name, { ...input, session })
    const scenario: ScenarioRecord = {
      id: newId(),
      name: next.name,
      goal: input.goal?.trim() || (definition.scenario.goal ?? null),
      members: members.map(({ id, name, role = null }) => ({ id, name, role })),
      createdAt: new Date().toISOString(),
      launched: false,
    }
    const wanted = []
    for (const member of members) {
      const { id, name, role, base, mirror, no_repo: noRepo, agent, model, permissions } = member
      const asWritten = { name, base, mirror, noRepo, agent, model, permissions }
      const request = await onBehalfOf(name, async () => ({
        ...asWritten,
        repo: await checkedRepo(member, caller),
        prompt: promptOf(member, id),
        origin: { ...origin, scenario: scenario.id, ...(role && { role }) },
      }))
      wanted.push({ id, request, mirrorOf: memberCalled(members, mirror)?.id })
    }
    await sessions.createTogether(wanted, caller, {
      keep: () => table.put(scenario),
      forget: () => table.remove(scenario),
    })
    next.markUsed()
    return scenario
  }

  async function launch(scenario: ScenarioRecord, members: Session[], caller: Caller): Promise<void> {
    writeManifests(scenario)
    await sessions.launchTogether(members, caller)
    table.put({ ...scenario, launched: true })
  }

  participants.briefings.push(({ id, origin }) => {
    const scenario = table.byId(origin?.scenario ?? '')
    return scenario ? asBriefing(manifestOf(table.show(scenario), id)) : null
  })

  // The last engine ended while it was launching these. Some members may be at work, so the rest are launched too.
  for (const scenario of table.all().filter(({ launched }) => !launched)) {
    const unlaunched = table.sessionsOf(scenario).filter(({ stopReason }) => stopReason === 'interrupted')
    inOrder(scenario.id, () => launch(scenario, unlaunched, USER)).catch(logFailure(`Starting ${scenario.name}`))
  }

  function control(act: (scenario: ScenarioRecord, caller: Caller) => Promise<void>) {
    return async (reference: string, caller: Caller): Promise<Scenario> => {
      const { id, launched } = table.get(reference)
      // A scenario is listed a moment before its launch is queued, and the action must be queued behind the launch.
      if (!launched) await inOrder('', () => Promise.resolve())
      return inOrder(id, async () => {
        const scenario = table.get(id)
        await act(scenario, caller)
        return table.show(scenario)
      })
    }
  }

  return {
    list: () => table.all().map(table.show),
    get: (reference: string) => table.show(table.get(reference)),

    async start(input: ValidInput<'scenario.start'>, caller: Caller, origin?: { trigger: string }): Promise<Scenario> {
      // Scenarios are made one at a time, so that two cannot pick the same name.
      const { scenario, launching } = await inOrder('', async () => {
        const made = await make(input, caller, origin)
        return { scenario: made, launching: inOrder(made.id, () => launch(made, table.sessionsOf(made), caller)) }
      })
      await launching
      return table.show(scenario)
    },

    stop: control((scenario) => {
      const members = table.sessionsOf(scenario)
      return forEach([...members, ...descendantsOf(members)], 'stopped', sessions.stop)
    }),

    resume: control((scenario, caller) => {
      writeManifests(scenario)
      return forEach(table.sessionsOf(scenario), 'resumed', (id) => sessions.resume(id, caller))
    }),

    delete: control(async (scenario, caller) => {
      await forEach(descendantsOf(table.sessionsOf(scenario)), 'stopped', sessions.stop)
      refuseIfAny((await trash.deleteSessions(table.sessionsOf(scenario), caller)).failed, 'deleted')
      table.remove(scenario)
    }),
  }
}
