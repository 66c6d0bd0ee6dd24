import type { News } from '../../shared/contract/peers'
import type { Change } from '../../shared/events'
import { HUB } from '../../shared/machine'
import type { Project, Worktree } from '../../shared/project'
import type { Session } from '../../shared/session'
import type { Lifetime } from '../platform/lifetime'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import type { Elsewhere } from '../sessions/elsewhere'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import type { Surveys } from '../worktrees/watch/surveys'
import type { Worktrees } from '../worktrees/worktrees'
import type { Lending } from './lending'
import { isProject, isSession, isWorktree } from './reported'
import type { StandIns } from './stand-ins'

/** Less than this is as likely to be the link's delay as a clock that is wrong. */
const LEAST_SKEW_MS = 3000

/** Events that are about that machine alone, and that no client here should act on. */
const NOT_PASSED_ON = /^(config|host|database|machine|trigger|scenario):/

export type ReplicaNeeds = Pick<Platform, 'db' | 'events' | 'peers'> & {
  projects: Projects
  worktrees: Worktrees
  surveys: Surveys
  sessions: Sessions
  elsewhere: Elsewhere
  standIns: StandIns
  lending: Pick<Lending, 'isLent'>
}

export type Replica = ReturnType<typeof createReplica>

/** Takes in what other engines report, puts it in this machine's terms, and tells this engine's clients. */
export function createReplica(needs: ReplicaNeeds & { ownName(): string | undefined }, lifetime: Lifetime) {
  const { db, events, peers, projects, worktrees, surveys, sessions, elsewhere, standIns, lending } = needs
  const { lineage } = sessions.trash.entries
  const skews = rememberedByKey<number>(db, 'clock-skew')
  /** By id, the machine in whose trash a session or a worktree is. */
  const trashed = rememberedByKey<string>(db, 'trashed-elsewhere')
  /** By worktree, the first of the ports here that lead to its own. */
  const forwardedPorts = new Map<string, number>()

  /** This machine's project that the other one shares. */
  function sharedWith(machine: string, id: string | null): Project | undefined {
    const project = projects.get(id ?? '')
    return project && (machine === HUB ? project.isCopy : lending.isLent(machine, project.id)) ? project : undefined
  }

  /** A machine cannot speak of a project that it was not given. */
  const projectIdFrom = (machine: string, id: string | null) =>
    projects.get(id ?? '') && !sharedWith(machine, id) ? null : id

  function sessionHere(machine: string, reported: Session): Session {
    const { projectId, repo, worktreeId, branch, createdAt, changedAt, pausedUntil } = reported
    const skew = skews.get(machine) ?? 0
    const timeHere = (time: string) => (skew ? new Date(Date.parse(time) - skew).toISOString() : time)
    const shared = sharedWith(machine, projectId)
    const where = machine === HUB ? (reported.machine ?? HUB) : machine
    return {
      ...reported,
      machine: where === needs.ownName() ? null : where,
      projectId: projectIdFrom(machine, projectId),
      repo: shared?.path ?? (repo?.startsWith('/') ? `${where}:${repo}` : repo && machine === HUB ? repo : null),
      branch: branch && (worktrees.byId(worktreeId)?.branch ?? branch),
      // The hub says which of its tasks a session has.
      task: shared && machine !== HUB ? null : reported.task,
      createdAt: timeHere(createdAt),
      changedAt: timeHere(changedAt),
      pausedUntil: pausedUntil && timeHere(pausedUntil),
    }
  }

  const worktreeHere = (machine: string, reported: Worktree): Worktree => ({
    ...reported,
    machine,
    projectId: projectIdFrom(machine, reported.projectId),
  })
  const projectHere = (machine: string, reported: Project): Project => ({
    ...reported,
    machine,
    path: `${machine}:${reported.path}`,
  })

  /** The hub's radar sees all machines, so its conflicts count. */
  function shown(worktree: Worktree): Worktree {
    const { conflicts, branch, base } = worktrees.byId(worktree.id) ?? worktree
    return { ...worktree, conflicts, branch, base, port: forwardedPorts.get(worktree.id) ?? worktree.port }
  }

  /** By worktree, what clients were last told of it. */
  const told = new Map<string, string>()
  function announce(id: string, type: 'worktree:created' | 'worktree:updated' = 'worktree:updated'): void {
    const reported = elsewhere.worktrees.get(id)
    const worktree = reported && shown(reported)
    if (!worktree || told.get(id) === JSON.stringify(worktree)) return
    told.set(id, JSON.stringify(worktree))
    events.commit({ type, worktree, on: worktree.machine })
  }
  events.onLocal('stand-in:changed', announce, lifetime)
  events.on((event) => event.type === 'project:moved' && elsewhere.followMove(event.project), lifetime)

  /** An id names one thing, on the machine that had it first. Null is this one. */
  function mayTellOf(kind: 'session' | 'worktree' | 'project', machine: string, id: string): boolean {
    const worktree = elsewhere.worktrees.get(id) ?? worktrees.byId(id)
    const owners = {
      session: (sessions.byId(id) ?? sessions.trash.entries.byId(id)) ? null : elsewhere.tellerOf(id),
      worktree: worktree && (worktree.machine ?? null),
      project: projects.get(id) ? null : elsewhere.projects.get(id)?.machine,
    }
    const trashedOn = trashed.get(id) ?? machine
    return (
      (trashedOn === machine || !peers.linked.has(trashedOn)) &&
      Object.entries(owners).every(([as, owner]) => owner === undefined || (as === kind && owner === machine))
    )
  }
  const isShown = (machine: string, worktree: unknown): worktree is Worktree =>
    isWorktree(worktree) &&
    mayTellOf('worktree', machine, worktree.id) &&
    !(worktree.kind === 'main' && projects.get(worktree.projectId ?? ''))

  function putSession(machine: string, session: Session, reply: unknown): void {
    if (!isSession(session) || !mayTellOf('session', machine, session.id)) return
    if (machine !== HUB && elsewhere.worktrees.get(session.worktreeId)?.machine !== machine) return
    trashed.delete(session.id)
    const isNew = !elsewhere.tellerOf(session.id)
    elsewhere.put(machine, sessionHere(machine, session), typeof reply === 'string' ? reply : undefined)
    if (isNew) lineage.reattach(session.id)
  }

  function removeSession(machine: string, id: string): void {
    if (elsewhere.tellerOf(id) !== machine) return
    lineage.remember(id)
    elsewhere.remove(id)
    lineage.reattach(id)
    if (machine !== HUB) trashed.set(id, machine)
  }

  function putWorktree(machine: string, reported: Worktree): void {
    if (!isShown(machine, reported)) return
    const [worktree, before] = [worktreeHere(machine, reported), elsewhere.worktrees.get(reported.id)]
    if (JSON.stringify(before) === JSON.stringify(worktree)) return
    trashed.delete(worktree.id)
    elsewhere.worktrees.put(worktree)
    announce(worktree.id, before ? 'worktree:updated' : 'worktree:created')
  }

  function removeWorktree(machine: string, id: string): void {
    const reported = elsewhere.worktrees.get(id)
    if (reported?.machine !== machine) return
    for (const session of elsewhere.inWorktree(id)) removeSession(machine, session.id)
    events.commit({ type: 'worktree:removed', worktree: shown(reported), on: machine })
    elsewhere.worktrees.delete(id)
    told.delete(id)
    trashed.set(id, machine)
    standIns.remove(id)
  }

  function putProject(machine: string, reported: Project): void {
    if (!isProject(reported) || !mayTellOf('project', machine, reported.id)) return
    const [project, before] = [projectHere(machine, reported), elsewhere.projects.get(reported.id)]
    if (JSON.stringify(before) === JSON.stringify(project)) return
    events.commit({ type: before ? 'project:updated' : 'project:added', project, on: machine })
    elsewhere.projects.put(project)
  }

  function removeProject(machine: string, id: string): void {
    const project = elsewhere.projects.get(id)
    if (project?.machine !== machine) return
    events.commit({ type: 'project:removed', project, on: machine })
    elsewhere.projects.delete(id)
  }

  /** Lets features forget what they kept for something that is gone from that machine's trash. */
  function erase(machine: string, ids: string[]): void {
    for (const id of ids.filter((each) => trashed.get(each) === machine)) {
      trashed.delete(id)
      elsewhere.dropCard(id)
      standIns.forget(id)
      events.commit({ type: 'trash:erased', entryId: id, sessionId: id, worktreeIds: [id], on: machine })
    }
  }

  function takeChange(machine: string, change: Change, replies: News['replies']): void {
    if (NOT_PASSED_ON.test(change.type)) return
    if ('session' in change) {
      if (change.type === 'session:deleted') removeSession(machine, change.session.id)
      else putSession(machine, change.session, replies?.[change.session.id])
    } else if ('worktree' in change) {
      if (change.type === 'worktree:removed') removeWorktree(machine, change.worktree.id)
      else putWorktree(machine, change.worktree)
    } else if ('project' in change) {
      if (change.type === 'project:removed') removeProject(machine, change.project.id)
      else putProject(machine, change.project)
    } else if (change.type === 'trash:erased') erase(machine, [change.entryId, ...change.worktreeIds])
    else if (change.type === 'worktree:surveyed') {
      if (worktrees.byId(change.worktreeId)?.machine === machine) surveys.takeSoon(change.worktreeId)
    } else if (!('config' in change || 'machine' in change)) {
      const { seq: _seq, ...passed } = { seq: 0, ...change }
      events.commit({ ...passed, on: machine })
    }
  }

  function takeWhole(machine: string, whole: NonNullable<News['whole']>, replies: News['replies']): void {
    const idsIn = (items: { id: string }[], known: { id: string; machine?: string }[]) => {
      const present = new Set(items.map(({ id }) => id))
      return known.flatMap(({ id, machine: own }) => (own === machine && !present.has(id) ? id : []))
    }
    const toldOf = elsewhere.idsToldBy(machine).map((id) => ({ id, machine }))
    for (const id of idsIn(whole.sessions, toldOf)) removeSession(machine, id)
    for (const id of idsIn(whole.worktrees, elsewhere.worktrees.all())) removeWorktree(machine, id)
    for (const id of idsIn(whole.projects, elsewhere.projects.all())) removeProject(machine, id)
    for (const project of whole.projects) putProject(machine, project)
    for (const worktree of whole.worktrees) putWorktree(machine, worktree)
    for (const session of whole.sessions) putSession(machine, session, replies?.[session.id])
    elsewhere.setStale(machine, null)
    const kept = new Set(whole.trashed)
    if (whole.trashed)
      erase(
        machine,
        trashed.entries().flatMap(([id]) => (kept.has(id) ? [] : id)),
      )
    for (const id of idsIn(whole.worktrees, worktrees.all())) standIns.removeUnlessAwaited(id)
  }

  /** Puts each session, worktree and project in a call's result in this machine's terms. */
  function resultHere(machine: string, value: unknown, depth = 3): unknown {
    if (typeof value !== 'object' || value === null || depth < 0) return value
    if (Array.isArray(value)) return value.map((each) => resultHere(machine, each, depth - 1))
    if ('worktreePath' in value && isSession(value)) return elsewhere.withCard(machine, sessionHere(machine, value))
    if ('conflicts' in value && isWorktree(value)) return shown(worktreeHere(machine, value))
    if ('createdAt' in value && isProject(value)) return sharedWith(machine, value.id) ?? projectHere(machine, value)
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, resultHere(machine, each, depth - 1)]))
  }

  return {
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- it changes values, and no shape
    resultHere: <T>(machine: string, result: T) => resultHere(machine, result) as T,
    worktrees: () => elsewhere.worktrees.all().map(shown),

    showForwardedPort(worktreeId: string, port: number | null): void {
      if (port) forwardedPorts.set(worktreeId, port)
      else forwardedPorts.delete(worktreeId)
      announce(worktreeId)
    },

    async take(machine: string, { whole, changes = [], replies }: News, skewMs: number): Promise<void> {
      // A skew that wavered from one connection to the next would make every session look changed.
      if (whole && Math.abs(skewMs - (skews.get(machine) ?? 0)) > LEAST_SKEW_MS) skews.set(machine, Math.round(skewMs))
      const reported = changes.flatMap((each) =>
        'worktree' in each && each.type !== 'worktree:removed' ? each.worktree : [],
      )
      for (const worktree of [...(whole?.worktrees ?? []), ...reported]) {
        const project = isShown(machine, worktree) && sharedWith(machine, worktree.projectId)
        if (project) await standIns.follow(project, { ...worktree, machine })
      }
      if (!whole && changes.length === 0) return
      db.transaction(() => {
        if (whole) takeWhole(machine, whole, replies)
        for (const change of changes) takeChange(machine, change, replies)
      })()
      for (const { id, changes: size } of whole?.worktrees ?? [])
        if (size?.files && worktrees.byId(id)?.machine) surveys.takeSoon(id)
    },

    /** Its sessions count as deleted here, but nothing is erased, so they come back as if restored when it is added again. */
    forget: db.transaction((machine: string) => takeWhole(machine, { sessions: [], worktrees: [], projects: [] }, {})),
  }
}
