import { SennitError } from '../../../shared/errors'
import type { Handlers } from '../../platform/handlers'
import type { Launcher } from '../launch/launcher'
import type { Uses } from '../uses'
import { createDeleter } from './delete'
import { createEntries } from './entries'
import { createEraser } from './erase'
import { removeProject } from './remove-project'
import { createRestorer } from './restore'
import { reasonToSpare, selectSessions, withUnlandedWork, type LandedWork } from './select'

interface Needs extends Uses<
  | 'db'
  | 'git'
  | 'events'
  | 'paths'
  | 'lifetime'
  | 'store'
  | 'elsewhere'
  | 'everywhere'
  | 'terminals'
  | 'projects'
  | 'worktrees'
  | 'setup'
> {
  launcher: Launcher
}

export type Trash = Awaited<ReturnType<typeof createTrash>>

/** Resolves once any delete or restore that a crash cut short has been repaired. */
export async function createTrash(needs: Needs) {
  const { store, projects } = needs
  const entries = createEntries(needs)
  const { repair, ...deleter } = createDeleter({ ...needs, entries })
  await repair()
  const eraser = createEraser({ ...needs, entries })
  const restore = createRestorer({ ...needs, entries })

  const handlers = (landings: LandedWork) =>
    ({
      'session.select': (filters) => selectSessions(needs, landings, filters),

      async 'session.delete'({ landed, keeping }, { subject, caller }) {
        const sessions = subject.map(({ id }) => store.get(id))
        // The card, or the list that a person agreed to, may be older than their last edit.
        const spared = (landed ? await withUnlandedWork(store, landings, sessions) : []).flatMap((session) => {
          const reason = reasonToSpare(session)
          return reason ? { id: session.id, name: session.name, reason } : []
        })
        if (keeping && (!store.byId(keeping) || deleter.isLeaving(keeping)))
          throw new SennitError('conflict', 'The session to keep has been deleted meanwhile, so the others stay.')
        const { deleted, failed } = await deleter.deleteSessions(
          sessions.filter(({ id }) => !spared.some((each) => each.id === id)),
          caller,
        )
        return { deleted, failed: [...spared.map(({ name, reason }) => ({ name, reason })), ...failed] }
      },

      'worktree.remove': (_input, { subject }) => deleter.removeWorktree(subject),
      'trash.restore': ({ entry }) => restore(entry),
      'trash.list': () => entries.all().toReversed().map(entries.show),
      'trash.size': () => eraser.size(),
      'trash.empty': async ({ entries: chosen }) => ({
        erased: await eraser.erase(chosen?.map((entry) => entries.get(entry)) ?? entries.all()),
      }),

      'project.remove'({ repo }, { subject }) {
        const project = projects.at(subject)
        if (!project)
          throw new SennitError('not-found', `${repo} is not a project.`, { hint: 'See `sennit project list`.' })
        removeProject({ ...needs, sessions: needs.everywhere }, project)
        return project
      },
    }) satisfies Partial<Handlers>

  return { ...deleter, ...eraser, handlers, entries }
}
