import { existsSync, readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { runtimesOfHubs } from '../machines/install/protocol'
import { isNewer, readBuild } from '../platform/build'
import { installationAt } from '../platform/installation'
import type { Platform } from '../platform/platform'
import { readHostRecord } from '../platform/host-record'

/** Removes the copies of older versions that the desktop package or a hub has made, except the one that the PTY host still runs from. */
export async function removeOldRuntimes({ paths, installation }: Platform): Promise<void> {
  const hosts = basename(dirname(readHostRecord(paths)?.program ?? ''))
  const folders = [paths.runtimes, runtimesOfHubs()]
    .filter(existsSync)
    .flatMap((parent) => readdirSync(parent).map((name) => join(parent, name)))
  for (const folder of folders) {
    if (basename(folder) !== hosts && isNewer(readBuild(installation.build), readBuild(installationAt(folder).build)))
      await rm(folder, { recursive: true, force: true })
  }
}
