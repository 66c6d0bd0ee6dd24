import { posix } from 'node:path'
import { SennitError } from '../../../shared/errors'
import type { ChangedFile } from '../../../shared/project'
import { stepsTo } from '../../platform/inside'
import { didYouMean } from '../../platform/nearest'

/** A renamed file has two. */
export const namesOf = ({ path, oldPath }: ChangedFile) => (oldPath ? [oldPath, path] : [path])

/** The files that these paths name, or hold as folders. A path that names none is refused, and `what` says what it lacks. */
export function chosenFiles(files: ChangedFile[], paths: string[], what: string): ChangedFile[] {
  const wanted = new Set(paths.map((path) => posix.normalize(path).replace(/\/$/, '')))
  const placesOf = (file: ChangedFile) => ['.', ...namesOf(file).flatMap(stepsTo)]
  const known = new Set(files.flatMap(placesOf))
  const unknown = [...wanted].find((path) => !known.has(path))
  if (unknown === undefined) return files.filter((file) => placesOf(file).some((place) => wanted.has(place)))
  throw new SennitError('not-found', `${unknown} has no ${what}.`, {
    hint: didYouMean(
      unknown,
      files.map(({ path }) => path),
      'Give its path from the top of the worktree.',
    ),
  })
}
