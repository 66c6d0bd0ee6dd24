import { existsSync, statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { hasCode } from '../../shared/errors'
import { expandHome } from '../platform/paths'

const MAX_SUGGESTIONS = 200

/** The folders that a partly typed path could become. Hidden ones only once their dot is typed. */
export async function completeFolder(typed: string): Promise<{ path: string; isRepository: boolean }[]> {
  const path = expandHome(typed === '~' ? '~/' : typed)
  if (!isAbsolute(path)) return []
  const [parent, start] = path.endsWith('/') ? [path, ''] : [dirname(path), basename(path).toLowerCase()]
  const entries = await readdir(parent, { withFileTypes: true }).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) return []
    throw error
  })
  return entries
    .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
    .map(({ name }) => join(parent, name))
    .filter((entry) => existsSync(entry) && statSync(entry).isDirectory())
    .toSorted()
    .slice(0, MAX_SUGGESTIONS)
    .map((entry) => ({ path: entry, isRepository: existsSync(join(entry, '.git')) }))
}
