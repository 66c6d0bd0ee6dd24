import { lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { SennitError } from '../../shared/errors'

const folded = (name: string) => name.normalize().toLowerCase()
const refusal = (key: string, why: string) =>
  new SennitError('invalid-input', `"${key}" ${why}.`, { hint: 'Use a relative path such as research/auth.md.' })

/** Leaves room for the suffix of the temporary file that a write goes through. */
const MAX_SEGMENT_BYTES = 200

/** The file that a key names. It is inside the folder, and is reached through no symbolic link. */
export function pathOfKey(folder: string, key: string): string {
  const segments = key.split('/')
  const isOdd = (name: string) =>
    /^(\.{0,2}|\.git)$|[\p{Cc}\\]/iu.test(name) || Buffer.byteLength(name) > MAX_SEGMENT_BYTES
  if (segments.some(isOdd)) throw refusal(key, 'is not a path inside the folder')
  let path = folder
  for (const [index, name] of segments.entries()) {
    const stats = lstatSync((path = join(path, name)), { throwIfNoEntry: false })
    if (!stats) break
    if (stats.isSymbolicLink()) throw refusal(key, 'leads through a symbolic link')
    if (stats.isDirectory() === (index === segments.length - 1))
      throw refusal(key, 'takes a file for a folder, or a folder for a file')
  }
  return join(folder, key)
}

/** Two names that differ only in case are one file on macOS, and a folder may be shared with one. */
export function refuseCaseClash(folder: string, key: string): void {
  let parent = folder
  for (const name of key.split('/')) {
    const siblings = readdirSync(parent)
    if (siblings.includes(name)) parent = join(parent, name)
    else {
      const wanted = folded(name)
      const twin = siblings.find((other) => folded(other) === wanted)
      if (!twin) return
      throw new SennitError('conflict', `"${key}" differs only in letter case from "${twin}".`, {
        hint: 'Use that spelling.',
      })
    }
  }
}

/** Every file under a folder, but for git's own. */
export function keysIn(folder: string, prefix = ''): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === '.git') return []
    if (entry.isDirectory()) return keysIn(folder, `${prefix}${entry.name}/`)
    return entry.isFile() ? prefix + entry.name : []
  })
}
