import { posix } from 'node:path'
import { SennitError } from '../../../shared/errors'
import type { ChangedFile } from '../../../shared/project'
import { stepsTo } from '../../platform/inside'
import { didYouMean } from '../../platform/nearest'

type Named = { path: string; oldPath?: string | null }

/** A renamed file has two. */
export const namesOf = ({ path, oldPath }: Named) => (oldPath ? [oldPath, path] : [path])

const plain = (path: string) => posix.normalize(path).replace(/\/$/, '')
const placesOf = (file: Named) => ['.', ...namesOf(file).map(plain).flatMap(stepsTo)]

/** Tests whether one of these paths names a file, or holds it as a folder. */
export function isAmong(paths: string[]): (file: Named) => boolean {
  const wanted = new Set(paths.map(plain))
  return (file) => placesOf(file).some((place) => wanted.has(place))
}

/** The files that these paths name, or hold as folders. A path that names none is refused, and `what` says what it lacks. */
export function chosenFiles(files: ChangedFile[], paths: string[], what: string): ChangedFile[] {
  const known = new Set(files.flatMap(placesOf))
  const unknown = paths.map(plain).find((path) => !known.has(path))
  if (unknown === undefined) return files.filter(isAmong(paths))
  throw new SennitError('not-found', `${unknown} has no ${what}.`, {
    hint: didYouMean(
      unknown,
      files.map(({ path }) => path),
      'Give its path from the top of the worktree.',
    ),
  })
}
