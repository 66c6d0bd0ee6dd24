import type { Session } from '../../shared/session'
import type { Agents } from '../agents/catalog'
import type { Lifetime } from '../platform/lifetime'
import type { Platform } from '../platform/platform'
import type { Terminals } from '../terminals/terminals'
import type { Projects } from '../worktrees/projects'
import type { Setup } from '../worktrees/setup/setup'
import type { Surveys } from '../worktrees/watch/surveys'
import type { Worktrees } from '../worktrees/worktrees'
import type { Elsewhere } from './elsewhere'
import type { Directory } from './everywhere'
import type { Participants } from './participants'
import type { SessionStore } from './store'

interface Available extends Platform {
  terminals: Terminals
  agents: Agents
  projects: Projects
  worktrees: Worktrees
  setup: Setup
  surveys: Surveys
  participants: Participants
  /** The origin of the engine's HTTP server. */
  origin: string
  lifetime: Lifetime
  store: SessionStore
  elsewhere: Elsewhere
  /** The sessions of all machines. */
  everywhere: Directory
  briefing: (session: Session) => Promise<string>
}

/** The type of a parameter that holds just the named dependencies. It is for the files of this feature alone. */
export type Uses<Name extends keyof Available> = Pick<Available, Name>
