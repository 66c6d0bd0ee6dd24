import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { sennitPaths } from '../main/platform/paths'
import type { EngineClient } from '../shared/engine-client'
import { hasCode, SennitError } from '../shared/errors'
import { connect, connectIfRunning } from './connect'

const RETRY_MS = 50
const LEAVING_MS = 5000
/** Longer than the PTY host's back-off before it restarts an engine that crashed. */
const RETURN_TIMEOUT_MS = 60_000

/** The PTY host outlives a restart or a crash of the engine, and ends with `engine stop`. */
async function returnedEngine(signal?: AbortSignal): Promise<EngineClient> {
  const deadline = Date.now() + RETURN_TIMEOUT_MS
  do {
    await sleep(RETRY_MS, null, { signal })
    const engine = await connectIfRunning()
    if (engine) return engine
  } while (existsSync(sennitPaths().hostSocket) && Date.now() < deadline)
  throw new SennitError('engine-unavailable', 'The engine has stopped.', {
    hint: 'Start it with `sennit engine start`; `sennit resume --all` continues the sessions it cut off.',
  })
}

/** An engine on its way out lets go of the PTY host first, which fails the calls that were using it. */
async function isFromLeaving(engine: EngineClient, error: unknown): Promise<boolean> {
  if (!hasCode(error, 'internal')) return hasCode(error, 'engine-unavailable')
  const closed = new Promise<boolean>((resolve) => engine.onClose(() => resolve(true)))
  return Promise.race([closed, sleep(LEAVING_MS, false, { ref: false })])
}

/** Runs `work` again on a new connection each time the engine restarts. It never revives one that was stopped. */
export async function acrossRestarts<Result>(
  work: (engine: EngineClient) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (let engine = await connect(); ; engine = await returnedEngine(signal)) {
    try {
      return await work(engine)
    } catch (error) {
      if (!(await isFromLeaving(engine, error))) throw error
    } finally {
      engine.close()
    }
  }
}
