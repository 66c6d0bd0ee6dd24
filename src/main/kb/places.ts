import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { fingerprint, type Paths } from '../platform/paths'

export type Places = ReturnType<typeof placesOf>

/** The history is kept outside the checkout, because `git clean -xdff` erases the folder. */
export function placesOf({ home }: Paths, repo: string) {
  const name = `${basename(repo)}-${fingerprint(repo)}`
  return {
    folder: join(repo, '.sennit/kb'),
    history: join(home, 'kb', `${name}.git`),
    index: join(home, 'kb-index', `${name}.db`),
  }
}

export function stateOf({ folder, history }: Places): 'present' | 'vanished' | 'none' {
  if (existsSync(folder)) return 'present'
  return existsSync(history) ? 'vanished' : 'none'
}
