import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { contract, type OperationName, type ValidInput } from '../../shared/contract'
import { repositoriesIn } from '../../shared/contract/fields'
import type { Need } from '../../shared/contract/operation'
import { SennitError } from '../../shared/errors'
import { HUB, isHubsOwn, placeOfRepo } from '../../shared/machine'
import { actsAsUser, type Session } from '../../shared/session'
import type { Config } from '../platform/config'
import { sessionsIn, type Caller, type Subject, type SubjectOf } from '../platform/handlers'
import { ancestorsOf, realPathOf } from '../platform/inside'
import { expandHome } from '../platform/paths'
import { isOrchestrator, refuseOrchestratorName, widthOf } from '../sessions/create/delegation'
import type { Sessions } from '../sessions/sessions'
import { tabToRead } from '../sessions/terminal/logs'
import { notAddedByAPerson, type Projects } from '../worktrees/projects'
import type { Worktrees } from '../worktrees/worktrees'

const FOR_MIRRORS: Need[] = ['read', 'write', 'start', 'control']
const FOR_AGENTS: Need[] = [...FOR_MIRRORS, 'branch']
/** What each kind of agent is allowed. A person, at the window or in a shell session, is allowed everything. */
const GRANTS = { mirror: FOR_MIRRORS, agent: FOR_AGENTS, orchestrator: [...FOR_AGENTS, 'orchestrate'] }

function forbid(message: string, hint: string): never {
  throw new SennitError('forbidden', message, { hint })
}

function refuseNeed(need: Need, name: OperationName): never {
  if (need === 'branch') forbid('A mirror cannot change a repository.', 'Ask the session you mirror.')
  if (need !== 'orchestrate') forbid(`Only a person can do this (${name}).`, 'Ask the user.')
  forbid(
    'Only a person or the orchestrator can control a scenario.',
    'Ask the user, or start children of your own with create_session.',
  )
}

type Limits = { [Name in OperationName]?: (input: ValidInput<Name>, subject: SubjectOf<Name>, agent: Session) => void }

/**
 * Decides what a caller may do. The three checks are apart because a refusal must come before anything that it could
 * give away or cause: looking up a subject by its path adds that repository as a project.
 */
export function createAccess({
  config,
  sessions,
  projects,
  worktrees,
}: {
  config: Config
  sessions: Pick<Sessions, 'everywhere' | 'writeRights'>
  projects: Projects
  worktrees: Worktrees
}) {
  const { everywhere } = sessions
  const agentOf = ({ session }: Caller) => everywhere.asCaller(session) ?? everywhere.get(session ?? '')

  /** Uses of an operation that would let an agent get round its own permission prompts, or a person's decision. */
  const limits: Limits = {
    'session.create'(input, place, agent) {
      if (input.args?.length) forbid("Only a person can add arguments for an agent's program.", 'Leave them out.')
      if (input.continue) forbid('Only a person can continue a conversation from outside Sennit.', 'Ask the user.')
      if (place.kind === 'existing-worktree' && !place.worktree.machine)
        sessions.writeRights.checkMayStartChildIn(agent, place.worktree)
    },
    'session.type'({ submit }, session, agent) {
      if (!submit || session.isShell)
        forbid(
          'An agent cannot send raw keys or type into a shell.',
          'Ask the user, or run the command with your own tools.',
        )
      if (widthOf(session.permissions) > widthOf(agent.permissions))
        forbid(`${session.name} has wider permissions than you.`, 'Send it a message.')
    },
    // What a person's shell has printed may include their own token, which is not to be told from other text.
    'session.logs'({ tab }, session) {
      if (actsAsUser(session) && tabToRead(worktrees, session, tab) === 'agent')
        forbid(
          `${session.name} is the user's own shell, which only a person can read.`,
          'Ask the user for the lines you need.',
        )
    },
    'session.rename': ({ name }) => refuseOrchestratorName(name),
    'link.add': ({ write }) => write && forbid('Only a person can grant a write link.', 'Ask the user.'),
    'notes.write': ({ force }) => force && forbid('Only a person can overwrite notes unread.', 'Read them first.'),
  }

  /** An agent controls itself and its descendants. */
  function checkControl(agent: Session, targets: Session[]): void {
    const foreign = targets.find(
      (target) => ![target, ...everywhere.ancestorsOf(target)].some(({ id }) => id === agent.id),
    )
    if (foreign)
      forbid(`You did not start ${foreign.name}.`, 'An agent controls only itself and its descendants. Ask the user.')
  }

  return {
    checkNeed(caller: Caller, name: OperationName): void {
      const { need } = contract[name]
      if (need === 'peer' || need === 'hub') {
        if (need === 'hub' ? caller.via === HUB : caller.via) return
        forbid(`Only a linked engine can do this (${name}).`, 'See `sennit machine --help`.')
      }
      // The hub has checked this for its callers, and it alone knows its orchestrator.
      if (caller.kind === 'user' || caller.via === HUB) return
      if (!caller.session) forbid(`${caller.via} can do this only for one of its sessions (${name}).`, 'Ask the user.')
      const agent = agentOf(caller)
      const role = agent.mirrorOf ? 'mirror' : isOrchestrator(config, agent) ? 'orchestrator' : 'agent'
      if (!GRANTS[role].includes(need)) refuseNeed(need, name)
    },

    /** An agent can read any project through a link or a child, so it keeps to those that a person has added. */
    checkReach(caller: Caller, name: OperationName, input: object): void {
      if (caller.kind === 'user') return
      const known = () =>
        [...projects.all(), ...worktrees.all(), ...config.current().repos].map(({ path }) =>
          realPathOf(expandHome(path)),
        )
      const paths = repositoriesIn(contract[name].input, input).map((given) => {
        const place = placeOfRepo(given)
        return expandHome(place && isHubsOwn(place.machine) ? place.path : given)
      })
      for (const path of paths.filter(isAbsolute).map(realPathOf)) {
        // A repository of its own under a known folder is still another repository.
        const top = [path, ...ancestorsOf(path)].find((each) => existsSync(join(each, '.git')))
        if (top && !projects.at(top) && !worktrees.at(top) && !known().includes(top)) throw notAddedByAPerson(top)
      }
    },

    checkSubject(caller: Caller, name: OperationName, input: object, subject: Subject): void {
      if (caller.kind === 'user' || !caller.session) return
      const [agent, targets] = [agentOf(caller), sessionsIn(subject)]
      if (contract[name].need === 'control' && caller.via !== HUB && !isOrchestrator(config, agent))
        checkControl(agent, targets)
      // The machine of a session applies the limits on it.
      if (limits[name] && !targets.some(({ machine }) => machine))
        Reflect.apply(limits[name], undefined, [input, subject, agent])
    },
  }
}
