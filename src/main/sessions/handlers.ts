import type { StartedSession } from '../../shared/contract/sessions'
import { explain, SennitError } from '../../shared/errors'
import { fetchWarningOf, setupTerminal } from '../../shared/project'
import type { Session } from '../../shared/session'
import type { Handlers } from '../platform/handlers'
import { saveAttachments } from './attachments'
import type { SessionCreator } from './create/create'
import { startWarningsOf } from './launch/failed-starts'
import { rivalsStarter } from './create/rivals'
import { guestStarter, type ArrivalNeeds } from './guests/arrive'
import { pack } from './guests/luggage'
import type { Launcher } from './launch/launcher'
import { publicPart, type SessionRecord } from './record'
import type { Monitor } from './status/monitor'
import { awaitsSetup, cleared } from './status/of-process'
import type { agentSwitcher } from './switch-agent'
import { readLogs } from './terminal/logs'
import type { Tabs } from './terminal/tabs'
import { awaitPrompt } from './terminal/type-ahead'
import type { Typing } from './terminal/typing'
import type { Uses } from './uses'

interface Needs
  extends
    ArrivalNeeds,
    Uses<'events' | 'paths' | 'store' | 'terminals' | 'agents' | 'projects' | 'worktrees' | 'setup' | 'participants'> {
  monitor: Monitor
  typing: Typing
  launcher: Launcher
  tabs: Tabs
  creator: SessionCreator
  switchAgent: ReturnType<typeof agentSwitcher>
}

export function sessionHandlers(needs: Needs) {
  const { events, store, terminals, agents, projects, worktrees, setup, participants } = needs
  const { monitor, typing, launcher, tabs, creator, switchAgent } = needs
  const startRivals = rivalsStarter(needs)
  const startGuest = guestStarter(needs)
  const show = (id: string) => publicPart(store.get(id))

  function asStarted(session: SessionRecord): StartedSession {
    const warnings = worktrees
      .groupOf(session.worktreeId)
      .flatMap(({ projectId, baseNote, hookFailure, envrcFailure }) => {
        const project = projects.get(projectId ?? '')
        return [project && fetchWarningOf(project), baseNote, hookFailure, envrcFailure].flatMap((each) => each ?? [])
      })
    return { ...publicPart(session), ...(warnings.length > 0 && { warnings }) }
  }

  /** A project's first worktree is where its user finds out that ignored files and dependencies do not come along. */
  async function asFirstStarted(session: SessionRecord, madeWithIt = 1): Promise<StartedSession> {
    const started = asStarted(session)
    const made = worktrees.ofProject(session.projectId ?? '').filter(({ kind }) => kind === 'managed')
    const isFirst = session.inner.hasNewWorktree && made.length === madeWithIt
    const warning = isFirst && session.repo && (await setup.settings.unpreparedWarning(session.repo))
    return warning ? { ...started, warnings: [...(started.warnings ?? []), warning] } : started
  }

  function asTakenOver({ agent, permissions }: Session, session: StartedSession): StartedSession {
    if (!permissions || session.permissions || session.agent === agent) return session
    const warning = `${agents.labelOf(session.agent)} cannot be held to "${permissions}", so it runs with its own settings.`
    return { ...session, warnings: [...(session.warnings ?? []), warning] }
  }

  return {
    'agent.list': () => agents.list(),
    'guest.start': async ({ guest }, { caller }) => asFirstStarted(await startGuest(guest, caller)),
    'guest.pack': ({ session }) => pack(needs, session),
    async 'guest.stay'({ session, resume }, { caller }) {
      if (!store.byId(session)) return null
      launcher.noteMoving(session, false)
      if (resume) await launcher.resume(session, caller)
      return null
    },
    'session.create': async (input, { subject, caller }) =>
      asFirstStarted(await creator.createAt(subject, input, caller)),
    async 'rivals.start'(input, { subject, caller }) {
      const ids = await startRivals(subject, input, caller)
      return Promise.all(ids.map((id) => asFirstStarted(store.get(id), ids.length)))
    },
    'session.attach': ({ files }, { subject }) => saveAttachments(needs.paths, subject.id, files),
    'session.markRead': (_input, { subject }) => (
      store.update(subject.id, (each) => ({ ...each, unread: false })),
      null
    ),
    async 'session.fork'(input, { subject, caller }) {
      const { forked, ...copied } = await creator.fork(store.get(subject.id), input, caller)
      return { ...asTakenOver(subject, asStarted(forked)), ...copied }
    },
    'session.switch': async (input, { subject }) =>
      asTakenOver(subject, publicPart(await switchAgent(subject.id, input))),
    'session.get': (_input, { subject }) => subject,
    'session.startWarnings': (_input, { subject }) => startWarningsOf({ monitor, agents }, store.get(subject.id)),
    'session.stop': async (_input, { subject }) => publicPart(await launcher.stop(subject.id)),
    'session.resume': async (_input, { subject, caller }) => publicPart(await launcher.resume(subject.id, caller)),
    'session.clear': (_input, { subject }) => subject.map(({ id }) => publicPart(store.update(id, cleared))),
    'tab.open': ({ kind }, { subject }) => tabs[kind === 'run' ? 'run' : 'open'](subject),
    'tab.close': ({ terminal }) => tabs.close(terminal).then(() => null),

    async 'session.list'({ repo, status }) {
      const path = repo && (await projects.locate(repo))
      const matches = (session: Session) => (!path || session.repo === path) && (!status || session.status === status)
      return store.all().filter(matches).map(publicPart)
    },

    'session.logs': (input, context) => readLogs(needs, input, context),
    'terminal.awaitPrompt': (input, context) => awaitPrompt(needs, input, context),

    async 'session.type'(input, { subject: { id, name, worktreeId }, caller, signal }) {
      const isSettingUp = () => awaitsSetup(store.get(id)) && store.get(id).status === 'running'
      if (isSettingUp() && !input.submit && caller.kind === 'user') {
        // Single keys answer what the set-up asks.
        await setup.bringing(worktreeId)
        await terminals.write(setupTerminal(setup.leaderOf(worktreeId)), input.text)
        return show(id)
      }
      await events.until(() => (isSettingUp() ? undefined : true), signal)
      if (awaitsSetup(store.get(id))) {
        throw new SennitError('conflict', `The agent of ${name} has not started: ${store.get(id).attention?.text}.`, {
          hint: 'Settle its set-up first.',
        })
      }
      if (store.get(id).asleep) await launcher.start(id)
      await typing.type(store.get(id), input, caller)
      return show(id)
    },

    'session.setSummary'({ text }, { subject }) {
      const summary = text.replaceAll(/\s+/g, ' ').trim() || null
      return publicPart(store.update(subject.id, (current) => ({ ...current, summary })))
    },

    'session.rename'({ name }, { subject: { id } }) {
      if ((store.find(name)?.id ?? id) !== id)
        throw new SennitError('conflict', `A session called "${name}" already exists.`, { hint: 'Pick another name.' })
      return publicPart(store.update(id, (current) => ({ ...current, name })))
    },

    async 'session.wait'({ status, any }, { subject, caller, signal }) {
      const ids = [...new Set(subject.map(({ id }) => id))]
      if (ids.length === 0)
        throw new SennitError('invalid-input', 'There is no child to wait for.', { hint: 'Name the sessions.' })
      const arrivals = () => {
        const arrived = ids
          .map(store.get)
          .filter(({ isMoving }) => !isMoving)
          .filter((each) =>
            status ? each.status === status : each.status !== 'running' && !publicPart(each).pausedUntil,
          )
        if (arrived.length < (any ? 1 : ids.length)) return undefined
        return arrived.map((each) => ({ ...publicPart(each), lastReply: each.inner.fullReply }))
      }
      async function wait(): Promise<Session[]> {
        for (;;) {
          await events.until(arrivals, signal)
          // A turn has ended, but a queued message may be about to begin the next.
          await Promise.all(ids.flatMap((id) => participants.mayGiveWork.flatMap((giver) => giver(id) ?? [])))
          const arrived = arrivals()
          if (arrived) return arrived
        }
      }
      const waiting = wait()
      if (caller.session)
        events.emitLocal('sessions:awaited', { by: caller.session, ids, status, ended: waiting.catch(() => []) })
      return waiting
    },

    async 'session.resumeInterrupted'(_input, { caller }) {
      const resumed: Session[] = []
      const failed: { name: string; reason: string }[] = []
      const attempts = store
        .all()
        .filter(({ stopReason }) => stopReason === 'interrupted')
        .map(({ id, name }) =>
          launcher.resume(id, caller).then(
            (session) => resumed.push(publicPart(session)),
            (error: unknown) => failed.push({ name, reason: explain(error) }),
          ),
        )
      await Promise.all(attempts)
      return { resumed, failed }
    },
  } satisfies Partial<Handlers>
}
