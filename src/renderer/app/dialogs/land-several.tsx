import { useState } from 'react'
import { counted } from '../../../shared/counted'
import type { Session } from '../../../shared/session'
import { closeDialog } from '../../common/navigation'
import { canLand, useFinish } from '../../common/sessions/finishing'
import { land } from '../../common/sessions/land'
import { findWorktree } from '../../common/worktrees/worktree-state'
import { engineState, findSession, useEngineState } from '../../engine/store'
import { useAnswer } from '../../engine/use-answer'
import { Button } from '../../ui/button'
import { Dialog, DialogFooter } from '../../ui/dialog'
import { DiffSize } from '../../ui/diff-size'
import { Key, Problem, TextWithCode } from '../../ui/text'
import { attempt } from '../../ui/toasts'
import { describeBase, PushSwitch, UnapprovedCheck, UnpushedCommits } from './land-parts'

/** What will happen on one base, as asked about one of the sessions that land there. */
function BaseNotes({ session, count, push }: { session: Session; count: number; push: boolean }) {
  const { value: checks = [], error } = useAnswer('landing.checks', { session: session.id })
  const project = useEngineState(({ projects }) => projects.find(({ id }) => id === session.projectId)?.name)
  return (
    <>
      {checks[0] && (
        <p className="text-muted">
          <TextWithCode>{`Merges ${counted(count, 'session')} into \`${checks[0].base}\` of ${project}. ${describeBase(checks)}`}</TextWithCode>
        </p>
      )}
      {checks.map((check) => (
        <UnapprovedCheck key={check.repo} check={check} />
      ))}
      {push && <UnpushedCommits checks={checks} />}
      {error && <Problem>{error}</Problem>}
    </>
  )
}

export function LandSeveral({ ids }: { ids: string[] }) {
  const state = useEngineState((all) => all)
  const [atFirst] = useState(() => ids.flatMap((id) => findSession(engineState(), id) ?? []))
  const [skipped, setSkipped] = useState<string[]>([])
  const [pushChoice, setPushChoice] = useState<boolean>()
  // A session that has had another turn since the dialog opened holds work that the user has not seen.
  const isAsSeen = ({ id, changedAt }: Session) => {
    const now = findSession(state, id)
    return now?.changedAt === changedAt && canLand(now)
  }
  const chosen = atFirst.filter((session) => isAsSeen(session) && !skipped.includes(session.id))
  const repo = atFirst[0]?.repo ?? null
  const usuallyPushes = useFinish({ repo }) === 'push' && atFirst.every((session) => session.repo === repo)
  const push = pushChoice ?? usuallyPushes
  const baseOf = ({ repo: path, worktreeId }: Session) => `${path} ${findWorktree(state, worktreeId)?.base}`
  const bases = [...new Set(chosen.map(baseOf))].map((base) => ({
    base,
    on: chosen.filter((each) => baseOf(each) === base),
  }))
  return (
    <Dialog title="Land done sessions" onClose={closeDialog}>
      <form onSubmit={(event) => (event.preventDefault(), closeDialog(), attempt(() => land(chosen, { push })))}>
        <div className="grid grid-cols-1 gap-3 p-4 pt-2">
          <ul aria-label="Sessions" className="max-h-60 overflow-y-auto rounded-md border bg-canvas px-2.5 py-1">
            {atFirst.map((session) => {
              const { id, name, worktreeId } = session
              const changes = findWorktree(state, worktreeId)?.changes
              return (
                <li key={id}>
                  <label className="flex h-7 items-center gap-2">
                    <input
                      type="checkbox"
                      checked={chosen.includes(session)}
                      disabled={!isAsSeen(session)}
                      onChange={({ target }) =>
                        setSkipped(target.checked ? skipped.filter((each) => each !== id) : [...skipped, id])
                      }
                    />
                    <span className="flex-1 truncate">{name}</span>
                    {isAsSeen(session) ? (
                      changes && <DiffSize {...changes} />
                    ) : (
                      <span className="text-xs text-muted">Has changed</span>
                    )}
                  </label>
                </li>
              )
            })}
          </ul>
          {bases.map(({ base, on }) => on[0] && <BaseNotes key={base} session={on[0]} count={on.length} push={push} />)}
          <p className="text-muted">
            Outstanding edits are committed first. A session that conflicts or fails goes back to its agent, and the
            others land.
          </p>
        </div>
        <DialogFooter>
          <PushSwitch label="Push afterwards" checked={push} onCheckedChange={setPushChoice} />
          <Button primary type="submit" disabled={chosen.length === 0}>
            Land {chosen.length}
            {push && ' and push'} <Key>↵</Key>
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  )
}
