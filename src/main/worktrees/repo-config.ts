import { existsSync, realpathSync } from 'node:fs'
import type { RepoConfig } from '../../shared/config-schema'
import type { Config } from '../platform/config'
import { expandHome } from '../platform/paths'

/** Whether a path as written in the config is this main checkout. */
function namesRepo(written: string, repo: string): boolean {
  const path = expandHome(written)
  return existsSync(path) && realpathSync.native(path) === repo
}

/** The `[[repos]]` table of a main checkout. */
export function repoConfig(config: Config, repo: string): RepoConfig | undefined {
  return config.current().repos.find(({ path }) => namesRepo(path, repo))
}
