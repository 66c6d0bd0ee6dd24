import { readFileSync } from 'node:fs'
import { hasCode } from '../../shared/errors'

/** A file that people edit, without its byte-order mark. Null if there is none. */
export function readTextFile(path: string): string | null {
  try {
    return new TextDecoder().decode(readFileSync(path))
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return null
    throw error
  }
}
