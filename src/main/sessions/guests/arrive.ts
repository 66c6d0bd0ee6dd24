import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { GuestSession } from '../../../shared/contract/peers'
import { SennitError } from '../../../shared/errors'
import type { Caller } from '../../platform/handlers'
import { commitOf, isAncestor } from '../../worktrees/branches'
import { listWorktrees } from '../../worktrees/listing'
import type { SessionCreator } from '../create/create'
import type { createWriteRights } from '../create/delegation'
import type { CreateRequest } from '../create/request'
import type { SessionRecord } from '../record'
import type { SubjectFinders } from '../subjects'
import type { Uses } from '../uses'
import { unpack, type LuggageNeeds } from './luggage'

export type ArrivalNeeds = LuggageNeeds &
  Uses<'projects' | 'worktrees' | 'everywhere'> & {
    creator: SessionCreator
    subjects: SubjectFinders
    writeRights: ReturnType<typeof createWriteRights>
  }

/** Returns the function that starts a session which the hub has planned, or which is moving here. */
export function guestStarter(needs: ArrivalNeeds) {
  const { git, paths, projects, worktrees, creator, subjects, documents } = needs

  /** A branch of this name may be left from earlier work here. It is used if nothing on it would be lost. */
  async function mayUse(repo: string, branch: string, commit: string): Promise<boolean> {
    const tip = await commitOf(git, repo, `refs/heads/${branch}`)
    if (!tip) return true
    const isCheckedOut = (await listWorktrees(git, repo)).some((each) => each.branch === branch)
    if (isCheckedOut || !(await isAncestor(git, repo, tip, commit))) return false
    await git(repo, ['update-ref', `refs/heads/${branch}`, commit, tip])
    return true
  }

  return async function start(guest: GuestSession, caller: Caller): Promise<SessionRecord> {
    const { projectId, worktree, luggage } = guest
    const request: CreateRequest = { ...guest.request, repo: projectId }
    const repo = projects.get(projectId)?.path
    if (!repo)
      throw new SennitError('not-found', 'The copy of the project is gone from its machine.', { hint: 'Try again.' })
    if (!worktree) {
      const place = await subjects.place(request, caller)
      if (caller.kind === 'agent' && place.kind === 'existing-worktree')
        needs.writeRights.checkMayStartChildIn(needs.everywhere.get(caller.session), place.worktree)
      return creator.createIn(await creator.planPlace(place, request, caller), request, caller)
    }
    const { branch, commit, onBase, ...wishes } = worktree
    const named = { name: branch, branch: (await mayUse(repo, branch, commit)) ? branch : undefined }
    const makeWorktree = () => worktrees.make(repo, { ...wishes, ...named, starts: [{ commit, onBase }] })
    if (!luggage) return creator.createIn({ repo, make: makeWorktree }, request, caller)

    const { id = '', agent = '', dir } = request
    const draft = await makeWorktree()
    try {
      const conversation = await unpack(needs, luggage, { id, agent, dir, worktreePath: draft.paths[0] ?? '' })
      if (luggage.notes) await documents.notes.write(worktree.id, { text: luggage.notes, force: true }, 'sennit')
      // A shell would run the text as a command.
      const handover = (!needs.agents.named(agent).agent.isShell && luggage.opening) || undefined
      const carried = { conversation, luggage, handover }
      return await creator.createIn({ repo, make: () => draft }, { ...request, ...carried }, caller)
    } catch (error) {
      await draft.undo()
      await rm(join(paths.sessions, id), { recursive: true, force: true })
      throw error
    }
  }
}
