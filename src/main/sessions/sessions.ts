import type { Session } from '../../shared/session'
import { createLifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import { createAnswers } from './answers/answers'
import { sessionCreator } from './create/create'
import { createWriteRights } from './create/delegation'
import { sessionDirectory } from './everywhere'
import { faceOf } from './face'
import { followWorktrees } from './follow-worktrees'
import { sessionHandlers } from './handlers'
import { hookTaker } from './hooks'
import { keepMachineAwake } from './keep-machine-awake'
import { briefingOf } from './launch/briefing'
import { createLauncher } from './launch/launcher'
import { planLaunch, type PlanLaunch } from './launch/plan'
import { createSleep } from './launch/sleep'
import { createLinks } from './links'
import { createDocuments } from './notes/documents'
import { orchestratorOpener } from './orchestrator'
import { ownCommitHandlers } from './own-commit/handlers'
import type { Notifier } from './participants'
import { createMonitor } from './status/monitor'
import { awaitsSetup, stopped } from './status/of-process'
import { createSessionStore } from './store'
import { subjectFinders } from './subjects'
import { surveySessions } from './survey-sessions'
import { agentSwitcher } from './switch-agent'
import { createTabs } from './terminal/tabs'
import { createTyping } from './terminal/typing'
import type { LandedWork } from './trash/select'
import { createTrash } from './trash/trash'
import type { Uses } from './uses'

type Features = 'terminals' | 'agents' | 'projects' | 'worktrees' | 'setup' | 'surveys' | 'participants'

export type Sessions = Awaited<ReturnType<typeof createSessions>>

/** Resolves once the stored sessions agree with what the PTY host is running, and the trash is in order. */
export async function createSessions(given: Uses<keyof Platform | Features | 'origin' | 'elsewhere'>) {
  const { terminals } = given
  const lifetime = createLifetime()
  const store = createSessionStore(given)
  const everywhere = sessionDirectory(store, given.elsewhere)
  const briefing = (session: Session) => briefingOf({ ...given, everywhere }, session)
  const plan: PlanLaunch = (...launch) => planLaunch({ ...given, briefing }, ...launch)
  const subjects = subjectFinders({ ...given, everywhere })
  const base = { ...given, lifetime, store, everywhere, briefing, plan, subjects }
  const monitor = createMonitor({
    ...base,
    startsAgain: (...exit): boolean => launcher.startsAgain(...exit),
    onFirstAtPrompt({ id, name, inner: { unsentPrompt } }): void {
      if (unsentPrompt) typing.submit(id, unsentPrompt).catch(logFailure(`Typing the prompt of ${name}`))
    },
  })
  const typing = createTyping({ ...base, monitor })
  const launcher = createLauncher({ ...base, monitor, typing })
  const tabs = createTabs(base)
  const parts = {
    ...base,
    monitor,
    typing,
    launcher,
    tabs,
    creator: sessionCreator({ ...base, launcher }),
    switchAgent: agentSwitcher({ ...base, launcher }),
  }
  followWorktrees(parts)

  for (const record of store.all()) {
    const { id, status, inner } = record
    const neverLaunched = status !== 'stopped' && !inner.run && !record.asleep && !awaitsSetup(record)
    if (neverLaunched) store.update(id, (session) => ({ ...stopped(session), stopReason: 'interrupted' }))
  }
  // With a host that does not answer, both catch up once it is back.
  if (!terminals.hostFault()) {
    await monitor.catchUp()
    await tabs.catchUp()
  }
  surveySessions(parts)
  for (const { id } of store.all().filter(awaitsSetup)) void launcher.followSetup(id)
  keepMachineAwake(parts)
  const { keepAwakeFor } = createSleep(parts)
  // An older host is kept for as long as replacing it would cut something off.
  const isAtRest = store.all().every(({ status, asleep }) => status === 'stopped' || asleep)
  if (terminals.isHostOutdated() && isAtRest && (await terminals.list()).every(({ exit }) => exit))
    await terminals.replaceHost()

  const trash = await createTrash(parts)
  const documents = createDocuments(parts)
  const links = createLinks(parts)
  const answerHandlers = createAnswers({ ...parts, isLinked: links.isLinked })
  const writeRights = createWriteRights(parts)
  const openOrchestrator = orchestratorOpener(parts)

  return lifetime.of({
    ...faceOf(parts),
    subjects,
    /** Lookups that cover all machines. Those above cover only this one. */
    everywhere,
    /** Lookups that also cover the sessions which other machines run for this one's projects. */
    ofOwnProjects: sessionDirectory(store, given.elsewhere, ({ projectId }) => given.projects.isHomeOf(projectId)),
    writeRights,
    takeHook: hookTaker(parts),
    keepAwakeFor,
    trash,
    documents,

    /** Some operations need features that start later, so the engine lends those here. */
    handlers: ({ messages, landings }: { messages: Notifier; landings: LandedWork }) => ({
      ...sessionHandlers({ ...parts, documents, writeRights }),
      ...ownCommitHandlers(parts),
      ...trash.handlers(landings),
      ...links.handlers(messages),
      ...answerHandlers(messages),
      'orchestrator.open': openOrchestrator,
    }),
  })
}
