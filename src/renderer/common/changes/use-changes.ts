import { useMemo } from 'react'
import type { RepoChanges } from '../../../shared/contract/changes'
import type { SennitEvent } from '../../../shared/events'
import { imageTypeOf } from '../../../shared/images'
import type { ChangedFile } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { useAnswer } from '../../engine/use-answer'
import type { Scope } from './changes-state'

export interface ListedFile extends ChangedFile {
  worktreeId: string
  /** The file's path. In an included repository, that repository's name comes first. */
  label: string
  key: string
}

const listed = (repos: RepoChanges[]): ListedFile[] =>
  repos.flatMap(({ worktreeId, repo, files }, index) =>
    files.map((file) => ({
      ...file,
      worktreeId,
      label: index === 0 ? file.path : `${repo}/${file.path}`,
      key: `${worktreeId}/${file.path}`,
    })),
  )

const following = ({ worktreeId }: Session, { checkpoint }: Scope) => ({
  outdatedBy: (event: SennitEvent) =>
    !checkpoint && event.type === 'changes:changed' && event.worktreeId === worktreeId,
})

/** A session's changed files, as of the engine's last look at them. */
export function useChanges(session: Session, scope: Scope = {}) {
  const input = session.repo ? { session: session.id, ...scope, watched: true } : null
  const { value: repos, error } = useAnswer('changes.get', input, following(session, scope))
  return { repos, error, files: useMemo(() => listed(repos ?? []), [repos]) }
}

export const isImage = ({ binary, path }: ChangedFile) => binary && imageTypeOf(path) !== undefined

/** Both versions of a file, as `text` or as `images`. Any other binary file has neither. */
export function useVersions(session: Session, file: ListedFile | undefined, scope: Scope = {}) {
  const input = file && {
    session: session.id,
    ...scope,
    worktreeId: file.worktreeId,
    path: file.path,
    oldPath: file.oldPath,
  }
  const text = useAnswer('changes.file', input && !file.binary ? input : null, following(session, scope))
  const images = useAnswer('changes.image', input && isImage(file) ? input : null, following(session, scope))
  return { text: text.value, images: images.value, error: text.error ?? images.error }
}
