import { createAgents } from '../agents/catalog'
import { createCodeIndex } from '../code/code-index'
import { createConversations } from '../conversations/conversations'
import { createDispatcher } from '../dispatch/dispatcher'
import { createKnowledge } from '../kb/knowledge'
import { createLending } from '../machines/lending'
import { createMachines } from '../machines/machines'
import { createStandIns } from '../machines/stand-ins'
import { updatesEverywhere } from '../machines/updating'
import { reportChildren } from '../messages/child-reports'
import { createMessages } from '../messages/messages'
import { createPauses } from '../pauses/pauses'
import type { Lifetime } from '../platform/lifetime'
import type { Platform } from '../platform/platform'
import { createChanges } from '../review/changes/changes'
import { checkAfterTurns } from '../review/checks/after-turns'
import { createChecks } from '../review/checks/checks'
import { createLandings } from '../review/landing/landings'
import { createFollowing } from '../review/pull-requests/following'
import { createPublisher } from '../review/pull-requests/publisher'
import { createPullRequests } from '../review/pull-requests/pull-requests'
import { joinGitHubToSessions } from '../review/pull-requests/start-on-github'
import { createUpdates } from '../review/update/updates'
import { createUsage } from '../review/usage/usage'
import { createDescriptions } from '../review/wording/descriptions'
import { createScenarios } from '../scenarios/scenarios'
import { createElsewhere } from '../sessions/elsewhere'
import { noParticipants } from '../sessions/participants'
import { createSessions } from '../sessions/sessions'
import { createLoginCheck } from '../system/login-check'
import { connectTerminals } from '../terminals/client'
import { keepingLongLines } from '../terminals/line-mode'
import { createTriggers } from '../triggers/triggers'
import { createProjects } from '../worktrees/projects'
import { createSetup } from '../worktrees/setup/setup'
import { createSurveys } from '../worktrees/watch/surveys'
import { createWorktrees } from '../worktrees/worktrees'

export type Services = Awaited<ReturnType<typeof createServices>>

/**
 * The one place where features are given what they need. Each takes what its type names from `base`, and from the
 * features before it. They are disposed in the opposite order. `origin` is that of the engine's HTTP server.
 */
export async function createServices(platform: Platform, origin: string, lifetime: Lifetime) {
  const terminals = lifetime.own(keepingLongLines(await connectTerminals(platform)))
  const projects = createProjects(platform)
  const worktrees = lifetime.own(await createWorktrees(platform, projects))
  const setup = lifetime.own(await createSetup({ ...platform, terminals, projects, worktrees }))
  const [elsewhere, standIns] = [createElsewhere(platform), lifetime.own(createStandIns({ ...platform, worktrees }))]
  const eventsOfOwnProjects = platform.events.including((event) => {
    const subject = 'session' in event ? event.session : 'worktree' in event ? event.worktree : undefined
    return subject ? projects.isHomeOf(subject.projectId) : event.type === 'trash:erased'
  })
  const surveys = lifetime.own(createSurveys({ ...platform, events: eventsOfOwnProjects, worktrees, standIns }))
  const [agents, participants] = [createAgents(platform), noParticipants()]
  const { bases } = worktrees
  const ground = {
    ...platform,
    origin,
    terminals,
    projects,
    worktrees,
    bases,
    setup,
    surveys,
    agents,
    participants,
    elsewhere,
  }
  const sessions = lifetime.own(await createSessions(ground))
  const base = { ...ground, sessions, trash: sessions.trash, documents: sessions.documents }
  /** For what a project's own machine does for all its sessions, on whichever machine they run. */
  const home = { ...base, events: eventsOfOwnProjects, sessions: { ...sessions, ...sessions.ofOwnProjects } }
  const lending = lifetime.own(createLending(base))

  const messages = lifetime.own(createMessages(base))
  lifetime.own(reportChildren({ ...base, messages }))
  const code = lifetime.own(createCodeIndex(platform))
  const knowledge = lifetime.own(createKnowledge({ ...home, code }))
  const scenarios = createScenarios(base)
  const triggers = lifetime.own(createTriggers({ ...base, messages, scenarios }))
  const changes = lifetime.own(createChanges({ ...base, messages }))
  const pullRequests = lifetime.own(createPullRequests(home))
  const descriptions = lifetime.own(createDescriptions({ ...home, knowledge }))
  const updates = lifetime.own(createUpdates({ ...base, messages, changes, pullRequests }))
  const anywhere = { ...home, updates: updatesEverywhere({ ...base, lending, updates }) }
  const publisher = createPublisher({ ...anywhere, descriptions, pullRequests })
  const gitHubStarts = joinGitHubToSessions({ ...home, descriptions, pullRequests })
  lifetime.own(createFollowing({ ...anywhere, messages, publisher, pullRequests }))
  const usage = lifetime.own(createUsage(base))
  const landings = lifetime.own(createLandings({ ...home, messages, knowledge, descriptions, pullRequests, changes }))
  const checks = lifetime.own(createChecks(base))
  lifetime.own(checkAfterTurns({ ...base, messages, checks }))
  const machines = lifetime.own(createMachines({ ...base, standIns, lending, knowledge, pullRequests }))
  const spread = { ...home, sessions: { ...home.sessions, create: machines.create }, placement: machines.placement }
  const dispatcher = lifetime.own(createDispatcher({ ...spread, knowledge, landings, pullRequests, publisher }))
  const conversations = lifetime.own(createConversations({ ...base, messages, knowledge, changes }))
  const pauses = lifetime.own(createPauses({ ...base, conversations, messages }))
  const loginCheck = createLoginCheck(base)
  // Only now is every folder where its row says, so a half-finished delete is not taken for a missing worktree.
  worktrees.startWatching()
  const review = { changes, pullRequests, descriptions, publisher, gitHubStarts, updates, usage, landings, checks }
  return {
    ...base,
    ...review,
    messages,
    code,
    knowledge,
    scenarios,
    triggers,
    dispatcher,
    conversations,
    pauses,
    loginCheck,
    machines,
    /** The sessions of this machine's projects, on all machines. */
    homeSessions: home.sessions,
  }
}
