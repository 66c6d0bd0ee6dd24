import { timeInWords } from './time-in-words'

/** In `--on` and `--to`, the machine that the command runs on, and the one with the most room. */
export const LOCAL = 'local'
export const AUTO = 'auto'
/** What the other machines call the one that added them. */
export const HUB = 'hub'

export const isHubsOwn = (machine: string) => [LOCAL, HUB].includes(machine.toLowerCase())

/** Another computer that runs sessions, reached with ssh. */
export interface Machine {
  name: string
  destination: string
  state: 'connected' | 'connecting' | 'unreachable'
  /** Why it is unreachable. */
  problem: string | null
  /** When it was last heard from, unless it is connected. */
  lastSeenAt: string | null
  /** The version of Sennit that it last ran. */
  version: string | null
}

/** What was found on a machine once Sennit ran there. */
export interface MachineReport extends Machine {
  /** `signedIn` is null for an agent that does not say. */
  agents: { name: string; label: string; installed: boolean; signedIn: boolean | null }[]
  warnings: string[]
}

export function stateInWords({ state, problem, lastSeenAt }: Machine): string {
  return state === 'unreachable'
    ? `unreachable${lastSeenAt ? ` since ${timeInWords(lastSeenAt)}` : ''}: ${problem}`
    : state
}

export function agentsInWords({ agents }: MachineReport): string[] {
  const named = (test: (agent: MachineReport['agents'][number]) => boolean) =>
    agents.flatMap((agent) => (test(agent) ? agent.label : [])).join(', ')
  const [found, signedOut] = [named(({ installed }) => installed), named(({ signedIn }) => signedIn === false)]
  if (!found) return ['No coding agent was found there. Install one, and sign in to it there.']
  return [`Agents found: ${found}.`, ...(signedOut ? [`Not signed in: ${signedOut}. Start each there once.`] : [])]
}

/** The name of a session that is the same on every machine. */
export const fullNameOf = ({ name, machine }: { name: string; machine: string | null }) => `${name}@${machine ?? LOCAL}`

/** Splits `box:/home/me/api`, which is how a project that exists only on another machine is written. */
export function placeOfRepo(repo: string): { machine: string; path: string } | null {
  const [, machine, path] = /^([\w.-]+):([/~].*)$/s.exec(repo) ?? []
  return machine && path ? { machine, path } : null
}
