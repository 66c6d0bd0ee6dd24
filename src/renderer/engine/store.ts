import { create } from 'zustand'
import type { EngineState } from '../../shared/events'
import type { Machine } from '../../shared/machine'
import { ownerOfTerminal } from '../../shared/project'
import type { Session } from '../../shared/session'
import type { AgentInfo } from '../../shared/settings'

interface EngineStore {
  /** Null until first loaded. It stays while the engine is away, so the window keeps what it showed. */
  state: EngineState | null
  connection: 'connecting' | 'connected' | 'lost' | 'starting' | 'forbidden'
  /** Why the engine could not be started. */
  startFailure: string | null
  isHostAnswering: boolean
  hasLoginEnded: boolean
  agents: AgentInfo[] | null
}

export const useEngine = create<EngineStore>(() => ({
  state: null,
  connection: 'connecting',
  startFailure: null,
  isHostAnswering: true,
  hasLoginEnded: false,
  agents: null,
}))

export function machineOfTerminal(state: EngineState | null, terminal: string): Machine | undefined {
  if (!state?.machines.length) return undefined
  const owner = [...state.sessions, ...state.worktrees].find(({ id }) => id === ownerOfTerminal(terminal))
  return state.machines.find(({ name }) => name === owner?.machine)
}

export function canReachTerminal({ connection, isHostAnswering, state }: EngineStore, terminal: string): boolean {
  const machine = machineOfTerminal(state, terminal)
  return connection === 'connected' && (machine ? machine.state === 'connected' : isHostAnswering)
}

function loaded({ state }: EngineStore): EngineState {
  if (!state) throw new Error('The state was read before it had loaded.')
  return state
}

/** For components inside the shell, which is shown only once the state has loaded. */
export function useEngineState<T>(select: (state: EngineState) => T): T {
  return useEngine((store) => select(loaded(store)))
}

export const engineState = () => loaded(useEngine.getState())

export function findSession(state: EngineState, id: string | null): Session | undefined {
  return id === null ? undefined : state.sessions.find((session) => session.id === id)
}

export function useAgentLabel(name: string): string {
  return useEngine(({ agents }) => agents?.find((agent) => agent.name === name)?.label ?? name)
}
