import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { sennitPaths } from '../main/platform/paths'
import type { EngineClient } from '../shared/engine-client'
import { hasCode, SennitError } from '../shared/errors'
import { connect, connectIfRunning } from './connect'

const RETRY_MS = 50
/** Longer than the PTY host's back-off before it restarts an engine that crashed. */
const RETURN_TIMEOUT_MS = 60_000

/** The PTY host outlives a restart or a crash of the engine, and ends with `engine stop`. */
async function returnedEngine(): Promise<EngineClient> {
  const deadline = Date.now() + RETURN_TIMEOUT_MS
  do {
    await sleep(RETRY_MS)
    const engine = await connectIfRunning()
    if (engine) return engine
  } while (existsSync(sennitPaths().hostSocket) && Date.now() < deadline)
  throw new SennitError('engine-unavailable', 'The engine has stopped.', {
    hint: 'Start it with `sennit engine start`; `sennit resume --all` continues the sessions it cut off.',
  })
}

/** Runs `work` again on a new connection each time the engine restarts. It never revives one that was stopped. */
export async function acrossRestarts<Result>(work: (engine: EngineClient) => Promise<Result>): Promise<Result> {
  for (let engine = await connect(); ; engine = await returnedEngine()) {
    try {
      return await work(engine)
    } catch (error) {
      if (!hasCode(error, 'engine-unavailable')) throw error
    } finally {
      engine.close()
    }
  }
}
