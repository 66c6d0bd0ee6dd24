import { z } from 'zod'
import type { Luggage } from '../../shared/contract/peers'
import type { StartedSession } from '../../shared/contract/sessions'
import { explain, SennitError } from '../../shared/errors'
import { leftOutSentences } from '../../shared/left-out'
import { fullNameOf, LOCAL } from '../../shared/machine'
import { onBaseOf, type Project } from '../../shared/project'
import { isLanding, isPresent, isUnderWay, type Session } from '../../shared/session'
import { USER } from '../platform/handlers'
import { newId } from '../platform/ids'
import type { Platform } from '../platform/platform'
import type { PullRequests } from '../review/pull-requests/pull-requests'
import { widthOf } from '../sessions/create/delegation'
import type { Snapshot } from '../worktrees/snapshot'
import type { Errand, Errands } from './errands'
import type { Hub } from './hub'
import { commit, id as anId } from './reported'
import type { Starting, StartingNeeds } from './starting'

const maybe = z.string().nullable()
/** Luggage from another machine becomes a session's record and its agent's arguments here, so only this much is taken. */
const fromAnotherMachine = z.object({
  files: anId.nullable(),
  belongings: anId,
  absent: z.array(z.string()),
  links: z.record(z.string(), z.string()),
  marks: z.object({ assumedUnchanged: z.array(z.string()), skipped: z.array(z.string()) }),
  head: commit,
  conversation: z.object({ id: z.string().regex(/^\w[\w-]*$/), transcript: maybe }).nullable(),
  opening: maybe,
  notes: z.string(),
  inner: z.object({ fullReply: maybe, longPrompt: z.string().optional() }),
})

const ARGS_LEFT_OUT = "Its agent's extra arguments were left out, as they came from another machine."
const narrowed = ({ permissions, machine }: Session) =>
  `It no longer has the permissions "${permissions}", which it got on ${machine} and not from you here.`

const staying = ({ id, name, machine }: Session, resume: boolean): Errand => ({
  machine,
  stay: { session: id, resume },
  failure: `The original ${name} may stay stopped`,
})

export type MovingNeeds = StartingNeeds & Pick<Platform, 'events' | 'transfers'> & { pullRequests: PullRequests }

/** Returns the function that carries a session to another machine. */
export function sessionMover(
  needs: MovingNeeds,
  { hub, starting, errands }: { hub: Hub; starting: Starting; errands: Errands },
) {
  const { events, peers, transfers, projects, worktrees, surveys, sessions, elsewhere, lending, pullRequests } = needs
  const { everywhere } = sessions
  const moving = new Set<string>()
  const { engineOn } = errands

  function projectIfMovable(session: Session, to: string | null): Project {
    const { id, name, machine, mirrorOf, worktreeId, projectId, branch } = session
    const project = projects.get(projectId ?? '')
    const others = everywhere.inWorktree(worktreeId).filter((each) => each.id !== id)
    const obstacles: [isSo: unknown, cause: string][] = [
      [moving.has(id), 'is being moved already'],
      [machine === to, `is on ${to ?? 'this machine'} already`],
      [mirrorOf, 'is a mirror, which stays with its source'],
      [!project || project.isCopy, "has no project of the hub's to take its commits from"],
      [worktrees.byId(worktreeId)?.kind !== 'managed', 'works in a checkout that Sennit did not make'],
      [others.length > 0, `shares its worktree with ${others.map((each) => each.name).join(', ')}`],
      [session.links.length > 0, 'has links, which do not reach across machines'],
      [session.origin?.scenario, 'is part of a scenario, which runs on one machine'],
      [!branch, 'is on no branch'],
      [isLanding(session), 'is being landed'],
      [(elsewhere.worktrees.get(worktreeId) ?? worktrees.byId(worktreeId))?.setup, 'is not set up yet'],
      [everywhere.find(fullNameOf({ name, machine: to })), `has a namesake on ${to ?? 'this machine'}`],
    ]
    const [, cause] = obstacles.find(([isSo]) => isSo) ?? []
    if (project && !cause) return project
    throw new SennitError('conflict', `${name} cannot be moved: it ${cause}.`)
  }

  /** Brings its luggage here, under ids that `own` cleans up. */
  async function collect(session: Session, own: (id?: string | null) => string): Promise<Luggage> {
    const packed = await engineOn(session.machine).call('guest.pack', { session: session.id })
    const { prompt, summary, finished, unread, lastReply, parent, rivalry, createdAt } = session
    const kept = { prompt, summary, finished, unread, lastReply, parent, rivalry, createdAt }
    if (!session.machine)
      return { ...packed, kept, files: packed.files && own(packed.files), belongings: own(packed.belongings) }
    const [peer, luggage] = [peers.get(session.machine), fromAnotherMachine.parse(packed)]
    async function fetched(transfer: string): Promise<string> {
      const here = own()
      await transfers.fetch(peer, transfer, here)
      return here
    }
    const [files, belongings] = [luggage.files && (await fetched(luggage.files)), await fetched(luggage.belongings)]
    return { ...luggage, kept, files, belongings, leftOut: packed.leftOut, hadArgs: packed.hadArgs }
  }

  async function startCopy(
    original: Session,
    project: Project,
    to: string | null,
    luggage: Luggage,
    id: string,
  ): Promise<Snapshot> {
    const { name, agent, model, effort, dir, task, worktreeId } = original
    // A machine says what it likes of its sessions, so it cannot get one started elsewhere that does not ask.
    const isGranted = !original.machine || widthOf(original.permissions) <= widthOf(elsewhere.grantedTo(original.id))
    const permissions = isGranted ? original.permissions : null
    const { snapshot } = await surveys.take(worktreeId)
    if (snapshot.obstacle ?? snapshot.head !== luggage.head)
      throw new SennitError('conflict', snapshot.obstacle ?? `${name} has just got another commit.`)
    const source = worktrees.get(worktreeId)
    const onBase = { ...onBaseOf(source), startedOn: luggage.head }
    const worktree = { id: newId(), branch: source.branch ?? name, commit: luggage.head, onBase, byAgent: true }
    const choices = { model: model ?? undefined, effort: effort ?? undefined, permissions: permissions ?? undefined }
    const guest = { request: { id, name, agent, dir, ...choices }, projectId: project.id, worktree, luggage }
    if (!to) await engineOn(null).call('guest.start', { guest: { ...guest, request: { ...guest.request, task } } })
    else {
      elsewhere.setCard(id, () => ({ task, granted: permissions }))
      for (const transfer of [luggage.files ?? [], luggage.belongings].flat())
        await transfers.send(peers.get(to), transfer)
      await starting.startInPlanned(to, project, { ...guest, name }, { isNewBranch: false, caller: USER })
    }
    return snapshot
  }

  /** Resolves once its set-up is done and its agent has opened the conversation. */
  async function hasStarted(id: string, to: string | null): Promise<void> {
    const problemOf = (copy: Session | undefined) => {
      if (!copy) return 'It was deleted.'
      if (copy.staleSince) return `${to} cannot be reached.`
      if (copy.pid !== null) return copy.lostConversation
      return copy.attention
        ? [copy.attention.text, copy.attention.detail].filter(Boolean).join(':\n')
        : copy.status === 'stopped'
          ? 'Its agent ended at once.'
          : undefined
    }
    await events.until(() => problemOf(everywhere.byId(id)) ?? everywhere.byId(id)?.pid ?? undefined)
    if (!problemOf(everywhere.byId(id))) await engineOn(to).call('session.startWarnings', { session: id })
    const problem = problemOf(everywhere.byId(id))
    if (problem) throw new SennitError('conflict', `The copy did not start. ${problem}`)
  }

  /** What takes the copy back, and has the original carry on. */
  const undoing = (original: Session, id: string, to: string | null): Errand[] => [
    { machine: to, delete: id, failure: 'Its copy may go on running' },
    staying(original, isPresent(original)),
  ]

  /** What has the copy take over all that referred to the original, which then goes to the trash. */
  function succession(original: Session, copy: Session): Errand[] {
    const involved = [null, original.machine, ...everywhere.childrenOf(original.id).map(({ machine }) => machine)]
    return [
      ...Array.from(new Set(involved), (machine) => ({
        machine,
        succeed: { original: original.id, copy: copy.id },
        failure: `The children and messages of ${original.name} on ${machine ?? LOCAL} stay with the original`,
      })),
      {
        machine: original.machine,
        delete: original.id,
        failure: `The original ${original.name} stays out of the trash`,
      },
      // If it could not be deleted, it must not stay locked.
      staying(original, false),
    ]
  }

  function handPullRequestOver(original: Session, copy: Session): void {
    const pinned = pullRequests.pinned(original.worktreeId)
    if (pinned) pullRequests.pin(copy.worktreeId, pinned)
    if (pullRequests.followStates.get(original.worktreeId)) pullRequests.follow(copy)
  }

  return async function move(original: Session, wanted: string): Promise<StartedSession> {
    const to = hub.named(wanted)
    const project = projectIfMovable(original, to)
    const id = newId()
    moving.add(original.id)
    try {
      await lending.refuseUnlendable(project.path)
      await starting.requireAgent(to, original.agent)
      // The first copy of a large repository takes long, and the agent can work on meanwhile.
      if (to) await lending.lend(to, project, { forSetup: true })
      const undo = errands.inCaseOfFailure(undoing(original, id, to))
      const luggage = await transfers
        .using(async (own) => {
          const collected = await collect(everywhere.get(original.id), own)
          const taken = await startCopy(original, project, to, collected, id)
          await hasStarted(id, to)
          const { snapshot } = await surveys.take(original.worktreeId)
          if (snapshot.head !== taken.head || snapshot.tree !== taken.tree)
            throw new SennitError('conflict', 'Its files changed while they were on their way.')
          return collected
        })
        .catch(async (error: unknown) => {
          const where = `${fullNameOf(original)} is where it was${isUnderWay(original) ? ', and needs telling to continue' : ''}.`
          throw new SennitError('conflict', `${original.name} was not moved. ${explain(error)}`, {
            hint: [where, ...(await undo.failed())].join(' '),
          })
        })
      const copy = everywhere.get(id)
      handPullRequestOver(original, copy)
      const warnings = [
        ...leftOutSentences(luggage.leftOut),
        ...(luggage.hadArgs && !luggage.inner.args ? [ARGS_LEFT_OUT] : []),
        ...(copy.branch === original.branch
          ? []
          : [`Its branch is now ${copy.branch}, as ${original.branch} holds other work there.`]),
        ...(widthOf(copy.permissions) < widthOf(original.permissions) ? [narrowed(original)] : []),
        ...(await undo.succeeded(succession(original, copy))),
      ]
      return { ...everywhere.get(id), ...(warnings.length > 0 && { warnings }) }
    } finally {
      moving.delete(original.id)
    }
  }
}
