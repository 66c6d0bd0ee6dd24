import { engineClient, type EngineClient } from '../../shared/engine-client'
import { hasCode, SennitError } from '../../shared/errors'
import { followState } from '../../shared/live-state'
import { desktop } from '../ui/desktop'
import { attempt } from '../ui/toasts'
import { useEngine } from './store'
import { currentToken, fallBackToStoredToken, keepLastingToken } from './token'
import { openStream } from './transport'
import { announceChanges } from './changes'
import { inWindowWords } from './window-words'

let client: EngineClient | undefined
let startRequested = false

export const call: EngineClient['call'] = async (name, input, options) => {
  if (client) return client.call(name, input, options).catch((error: unknown) => Promise.reject(inWindowWords(error)))
  throw new SennitError('engine-unavailable', 'The engine is not running.', { hint: 'Try again once it is back.' })
}

export function refreshAgents(): void {
  attempt(async () => useEngine.setState({ agents: await call('agent.list', {}) }))
}

async function refreshHost(): Promise<void> {
  // If the engine goes meanwhile, the next connection asks again.
  const status = await call('engine.status', {}).catch(() => null)
  if (status) useEngine.setState({ isHostAnswering: status.ptyHostAnswering, hasLoginEnded: status.loginEnded })
}

/** Asks the desktop app to start the engine at the next attempt to reconnect. */
export function startEngine(): void {
  startRequested = true
  useEngine.setState({ connection: 'starting', startFailure: null })
}

/** Ends the engine with every agent, and resolves once one that this app has started is connected. */
export async function renewEngine(): Promise<void> {
  const old = client
  await call('engine.stop', {})
  startEngine()
  await new Promise<void>((resolve, reject) => {
    const unsubscribe = useEngine.subscribe(({ startFailure }) => {
      if (!startFailure && (!client || client === old)) return
      unsubscribe()
      if (startFailure) reject(new SennitError('engine-unavailable', startFailure))
      else resolve()
    })
  })
}

async function openClient(first: boolean): Promise<EngineClient> {
  const start = first || startRequested
  startRequested = false
  const onFailure = (startFailure: string) => start && useEngine.setState({ startFailure })
  const opened = engineClient(openStream({ start, onFailure }), currentToken())
  try {
    if (!desktop) await keepLastingToken(opened)
    return opened
  } catch (error) {
    opened.close()
    throw error
  }
}

/** Keeps the store in step with the engine, until the engine refuses this page's token. */
export function connect(): void {
  const refused = new AbortController()
  void followState({
    signal: refused.signal,
    connect: openClient,
    onState(state, events) {
      useEngine.setState({ state })
      // What happened on a machine while it was out of reach has no events here.
      const isMachineBack = events.some((event) => 'machine' in event && event.machine.state === 'connected')
      if (events.length > 0) announceChanges(events)
      if (isMachineBack) announceChanges(null)
      if (events.some(({ type }) => type === 'config:changed')) refreshAgents()
      if (events.some(({ type }) => type === 'host:changed')) void refreshHost()
    },
    onConnected(connected) {
      client = connected
      startRequested = false
      useEngine.setState({ connection: 'connected', startFailure: null })
      announceChanges(null)
      refreshAgents()
      void refreshHost()
    },
    onLost(error) {
      client = undefined
      if (!hasCode(error, 'forbidden')) useEngine.setState({ connection: startRequested ? 'starting' : 'lost' })
      else if (!fallBackToStoredToken()) {
        useEngine.setState({ connection: 'forbidden' })
        refused.abort()
      }
    },
  })
}
