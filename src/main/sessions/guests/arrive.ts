import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { GuestSession } from '../../../shared/contract/peers'
import { SennitError } from '../../../shared/errors'
import type { Project } from '../../../shared/project'
import type { Caller } from '../../platform/handlers'
import { isAncestor, listBranches } from '../../worktrees/branches'
import { listWorktrees } from '../../worktrees/listing'
import { areNested, setAside } from '../../worktrees/set-aside'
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

  /** Branches may be left from earlier work here. Nothing on them is lost, and in a copy the hub's name prevails. */
  async function mayUse({ path: repo, isCopy }: Project, branch: string, commit: string): Promise<boolean> {
    const branches = await listBranches(git, repo)
    const inTheWay = branches.filter(({ name, isRemote }) => !isRemote && (name === branch || areNested(name, branch)))
    const [first] = inTheWay
    if (!first) return true
    const checkedOut = new Set((await listWorktrees(git, repo)).map((each) => each.branch))
    if (inTheWay.some(({ name }) => checkedOut.has(name))) return false
    if (first.name === branch && (await isAncestor(git, repo, first.commit, commit)))
      await git(repo, ['update-ref', `refs/heads/${branch}`, commit, first.commit])
    else if (isCopy) await setAside(git, repo, inTheWay)
    else return false
    return true
  }

  return async function start(guest: GuestSession, caller: Caller): Promise<SessionRecord> {
    const { projectId, worktree, luggage } = guest
    const request: CreateRequest = { ...guest.request, repo: projectId }
    const project = projects.get(projectId)
    if (!project)
      throw new SennitError('not-found', 'The copy of the project is gone from its machine.', { hint: 'Try again.' })
    const repo = project.path
    if (!worktree) {
      const place = await subjects.place(request, caller)
      if (caller.kind === 'agent' && place.kind === 'existing-worktree')
        needs.writeRights.checkMayStartChildIn(needs.everywhere.get(caller.session), place.worktree)
      return creator.createIn(await creator.planPlace(place, request, caller), request, caller)
    }
    const { branch, commit, onBase, ...wishes } = worktree
    const named = { name: branch, branch: (await mayUse(project, branch, commit)) ? branch : undefined }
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
