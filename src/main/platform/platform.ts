import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { createConfig, type Config, type ConfigCheck } from './config'
import type { Database } from './database'
import { isDiskFull } from './disk-full'
import { createEnvironment, type Environment } from './environment'
import { createEvents, type Events } from './events'
import { createGit, type Git } from './git'
import { gitInHelper } from './git-helper'
import type { Installation } from './installation'
import { createLifetime, type Lifetime } from './lifetime'
import type { Paths } from './paths'
import { createPeers, type Peers } from './peers'
import { createTransfers, type Transfers } from './transfers'

/** What every feature stands on. */
export interface Platform {
  paths: Paths
  installation: Installation
  db: Database
  events: Events
  config: Config
  environment: Environment
  git: Git
  peers: Peers
  transfers: Transfers
}

const EVENT_NUMBER_DIGITS = 16

/**
 * A backup that is put back would give out event numbers a second time, and a client that resumed from one would take
 * two histories for one. So the highest number is kept in `file`, outside the database, and a database that is behind
 * it skips ahead.
 */
function keepEventNumbersUnique(events: Events, file: string, lifetime: Lifetime): void {
  const highest = existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0
  if (Number.isSafeInteger(highest) && highest > events.latest()) events.skipPast(highest)

  function note(seq: number): void {
    try {
      // It is overwritten in place, which needs no room and never leaves the file empty.
      writeFileSync(file, String(seq).padStart(EVENT_NUMBER_DIGITS, '0'), { flag: existsSync(file) ? 'r+' : 'w' })
    } catch (error) {
      if (!isDiskFull(error)) throw error
    }
  }
  note(events.latest())
  events.including(() => true).on(({ seq }) => note(seq), lifetime)
}

export function createPlatform(
  paths: Paths,
  installation: Installation,
  db: Database,
  configChecks: ConfigCheck[],
): Platform & Disposable {
  const lifetime = createLifetime()
  const events = createEvents(db)
  keepEventNumbersUnique(events, join(paths.home, 'last-event'), lifetime)
  const environment = createEnvironment(paths, lifetime)
  const config = createConfig({ paths, db, events }, configChecks, lifetime)
  const git = createGit(environment, gitInHelper(join(dirname(installation.engine), 'git-worker.cjs'), lifetime))
  return lifetime.of({
    paths,
    installation,
    db,
    events,
    config,
    environment,
    git,
    peers: createPeers(),
    transfers: createTransfers(paths),
  })
}
