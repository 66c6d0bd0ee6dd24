import { Eye, Folder, FolderGit2, GitFork, TriangleAlert, Users, Zap } from 'lucide-react'
import { HOOK_NOT_RUN } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { findSession, useEngineState } from '../../engine/store'
import { Chip } from '../../ui/text'
import { openScenarios, openTrigger } from '../automations/automations-state'
import { MachineChip } from '../machines/machine-chip'
import { findWorktree } from '../worktrees/worktree-state'
import { BaseChips } from './base-chips'
import { CheckChip } from './checks'
import { RivalsChip } from './rivals'

function OriginChip({ origin }: Pick<Session, 'origin'>) {
  if (!origin) return null
  const { trigger, role } = origin
  return (
    <button
      title={trigger ? 'Open the trigger' : 'Open the scenario'}
      className="flex max-w-48 *:hover:text-ink"
      onClick={(event) => (event.stopPropagation(), trigger ? openTrigger(trigger) : openScenarios())}
    >
      <Chip icon={trigger ? Zap : Users}>{trigger ?? role ?? 'Scenario'}</Chip>
    </button>
  )
}

/** How a session stands to other sessions and repositories, and what has failed in its worktree or at its start. */
export function SessionChips({ session }: { session: Session }) {
  const { mirrorOf, forkOf, includes, origin, worktreeId } = session
  const worktree = useEngineState((state) => findWorktree(state, worktreeId))
  const ofWorktree = {
    'Checkpoint failed': worktree?.checkpointFailure,
    [worktree?.hookFailure === HOOK_NOT_RUN ? 'Git hook not run' : 'Git hook failed']: worktree?.setup
      ? undefined
      : worktree?.hookFailure,
    '.envrc not loaded': worktree?.envrcFailure,
  }
  const failures = {
    ...(!mirrorOf && ofWorktree),
    'Conversation lost': session.lostConversation,
    "Without Sennit's tools": session.withoutTools,
  }
  const source = useEngineState((state) => findSession(state, mirrorOf ?? forkOf)?.name)
  return (
    <>
      <MachineChip session={session} />
      <CheckChip session={session} />
      <RivalsChip session={session} />
      <BaseChips session={session} />
      {session.dir && <Chip icon={Folder}>{session.dir}</Chip>}
      {mirrorOf && <Chip icon={Eye}>Read-only{source && ` · ${source}`}</Chip>}
      {forkOf && <Chip icon={GitFork}>Fork{source && ` of ${source}`}</Chip>}
      {includes.length > 0 && <Chip icon={FolderGit2}>with {includes.map(({ name }) => name).join(', ')}</Chip>}
      {Object.entries(failures).map(
        ([label, cause]) =>
          cause && (
            <Chip key={label} icon={TriangleAlert} title={cause}>
              {label}
            </Chip>
          ),
      )}
      <OriginChip origin={origin} />
    </>
  )
}
