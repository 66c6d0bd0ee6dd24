import { Eye, FolderGit2, GitFork } from 'lucide-react'
import type { Session } from '../../shared/session'
import { OriginChip } from '../automations/origin-chip'
import { findSession, useEngineState } from '../engine/store'
import { Chip } from '../ui/text'

/** How a session stands to other sessions and repositories. */
export function SessionChips({ session: { mirrorOf, forkOf, includes, origin } }: { session: Session }) {
  const source = useEngineState((state) => findSession(state, mirrorOf ?? forkOf)?.name)
  return (
    <>
      {mirrorOf && <Chip icon={Eye}>Read-only{source && ` · ${source}`}</Chip>}
      {forkOf && <Chip icon={GitFork}>Fork{source && ` of ${source}`}</Chip>}
      {includes.length > 0 && <Chip icon={FolderGit2}>with {includes.map(({ name }) => name).join(', ')}</Chip>}
      <OriginChip origin={origin} />
    </>
  )
}
