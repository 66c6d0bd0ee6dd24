import { join } from 'node:path'
import { explain, SennitError } from '../../../shared/errors'
import type { Session } from '../../../shared/session'
import type { Messages } from '../../messages/messages'
import { isInside } from '../../platform/inside'
import type { SessionNeeds, Sessions } from '../../sessions/sessions'
import type { CheckpointRecord, Checkpoints, Part } from './checkpoints'
import { refuseMidConflict } from './commit'
import { rewind } from './rewind'
import { planRewind } from './rewind-plan'
import { editsFiles, isInTurn } from './turns'

export function createRestorer(
  services: SessionNeeds & { sessions: Sessions; messages: Messages; checkpoints: Checkpoints },
) {
  const { git, worktrees, surveys, messages, checkpoints } = services
  const { store } = services.sessions

  function agentsIn(worktreeId: string): Session[] {
    const group = new Set(worktrees.groupOf(worktreeId).map(({ id }) => id))
    const writesThere = (session: Session) =>
      group.has(session.worktreeId) || session.links.some((link) => link.write && group.has(link.worktreeId))
    return store.all().filter((session) => editsFiles(session) && writesThere(session))
  }

  function refuseWhileWorking(worktreeId: string): void {
    const busy = agentsIn(worktreeId).find(isInTurn)
    if (!busy) return
    throw new SennitError('conflict', `${busy.name} is in the middle of a turn in this worktree.`, {
      hint: `Let it finish, interrupt it, or run \`sennit stop ${busy.name}\`.`,
    })
  }

  async function stepFor(now: Part, target: CheckpointRecord) {
    const checkout = worktrees.get(now.worktreeId).path
    const { tree, aside, skipped } = target.parts.find(({ worktreeId }) => worktreeId === now.worktreeId) ?? now
    const folder = join(checkpoints.folderOf(target.id), now.worktreeId)
    await refuseMidConflict(git, checkout)
    const plan = await planRewind(git, checkout, now.tree, { tree, aside, skipped, folder })
    const nested = worktrees.all().find(({ path }) => plan.aside.some((each) => isInside(path, join(checkout, each))))
    if (nested) {
      throw new SennitError('conflict', `Going back would displace the worktree ${nested.path}.`, {
        hint: 'Move or remove that worktree first.',
      })
    }
    return { now, checkout, plan, tree, folder }
  }

  /** Resolves to the number of the checkpoint that undoes it, or null if there was nothing to do. */
  return (session: Session, number: number) =>
    checkpoints.inOrder(session.worktreeId, async () => {
      const { worktreeId } = session
      const target = checkpoints.get(session, number)
      refuseWhileWorking(worktreeId)
      const steps = await Promise.all((await checkpoints.capture(worktreeId)).map((now) => stepFor(now, target)))
      if (steps.every(({ plan }) => Object.values(plan).flat().length === 0)) return null
      refuseWhileWorking(worktreeId)
      const parts = steps.map(({ now, plan }) => ({ ...now, aside: plan.aside }))
      const held = steps.flatMap(({ plan }) => plan.uncovered)
      const note =
        held.length > 0 ? ` (holds ignored ${held.slice(0, 5).join(', ')}${held.length > 5 ? ', …' : ''})` : ''
      const undo = await checkpoints.keep(session, 'restore', `Before going back to ${number}${note}`, parts)
      try {
        for (const { now, checkout, plan, ...source } of steps)
          await rewind(git, checkout, plan, { ...source, saveIn: join(checkpoints.folderOf(undo.id), now.worktreeId) })
      } catch (cause) {
        throw new SennitError('conflict', `Going back stopped part of the way: ${explain(cause)}`, {
          hint: `Nothing is lost: checkpoint ${undo.number} has the files as they were.`,
          cause,
        })
      } finally {
        for (const { now } of steps) surveys.takeSoon(now.worktreeId)
      }
      const notice = `The user put the files in ${session.worktreePath} back to checkpoint ${number} ("${target.title}"). Edits made since then are gone from the files; commits were not changed. Read files again before you edit them.`
      for (const { id } of agentsIn(worktreeId)) messages.notify(id, notice, { quiet: true })
      return undo.number
    })
}
