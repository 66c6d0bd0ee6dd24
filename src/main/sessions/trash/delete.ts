import type { TrashEntry } from '../../../shared/contract/trash'
import { explain, SennitError } from '../../../shared/errors'
import { groupIdOf, type Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import type { Caller } from '../../platform/handlers'
import type { Launcher } from '../launch/launcher'
import type { SessionRecord } from '../record'
import type { Uses } from '../uses'
import type { TrashEntries } from './entries'

const isMadeBySennit = ({ kind }: Worktree) => kind === 'managed' || kind === 'scratch'

type Needs = Uses<'db' | 'events' | 'store' | 'worktrees' | 'setup'> & { launcher: Launcher; entries: TrashEntries }

export function createDeleter({ db, events, store, launcher, worktrees, setup, entries }: Needs) {
  const { worktreeTrash, lineage, inTurn } = entries
  const sessionsIn = (group: string) =>
    [...worktrees.groupOf(group), ...worktrees.nestedIn(group)].flatMap(({ id }) => store.inWorktree(id))

  const leaving = new Set<string>()

  const discard = db.transaction((session: SessionRecord) => {
    lineage.remember(session.id)
    entries.add(worktrees.get(session.worktreeId), session)
    store.remove(session)
    lineage.reattach(session.id)
  })

  function refuseIfUsed(sessions: SessionRecord[]): void {
    if (sessions.length === 0) return
    const names = sessions.map(({ name }) => name)
    throw new SennitError('conflict', `The worktree is in use by ${names.join(', ')}.`, {
      hint: `It goes with its last session: \`sennit delete ${names.join(' ')}\`.`,
    })
  }

  async function stow(group: string, commit: () => void, byAgent = false): Promise<void> {
    const cancelSetups = () => Promise.all(worktrees.groupOf(group).map(({ id }) => setup.cancel(id)))
    await cancelSetups()
    await setup.tearDown(group, { byAgent })
    // A resume during the teardown has begun another.
    await cancelSetups()
    const { name, teardownFailure } = worktrees.get(group)
    if (teardownFailure) events.emitLocal('notice:user', `${name} goes to the trash. ${teardownFailure}`)
    await worktreeTrash.stow(group, commit)
  }

  async function deleteSession({ id, worktreeId, finished }: Session, byAgent: boolean): Promise<void> {
    const worktree = worktrees.get(worktreeId)
    const group = groupIdOf(worktree)
    await launcher.stop(id)
    await inTurn(group, async () => {
      if (!store.byId(id)) return
      const others = () => sessionsIn(group).filter((session) => session.id !== id)
      const commit = () => {
        const session = store.get(id)
        if (session.inner.run || session.tabs.length > 0)
          throw new SennitError('conflict', `${session.name} was started again meanwhile.`, { hint: 'Try again.' })
        // Stopping clears a result, which an undo should give back.
        discard({ ...session, finished })
      }
      if (!isMadeBySennit(worktree) || others().length > 0) return commit()
      const commitIfAlone = () => (refuseIfUsed(others()), commit())
      return stow(group, commitIfAlone, byAgent)
    })
  }

  return {
    isLeaving: (id: string) => leaving.has(id),

    /** A session that cannot be deleted does not hold back the others. */
    async deleteSessions(this: void, sessions: Session[], caller?: Caller) {
      const unique = [...new Map(sessions.map((session) => [session.id, session])).values()]
      const byAgent = caller?.kind === 'agent' && store.byId(caller.session)?.permissions !== 'bypass'
      const failed: { name: string; reason: string }[] = []
      const attempts = unique.map((session) =>
        deleteSession(session, byAgent).catch((error: unknown) =>
          failed.push({ name: session.name, reason: explain(error) }),
        ),
      )
      for (const { id } of unique) leaving.add(id)
      await Promise.all(attempts)
      for (const { id } of unique) leaving.delete(id)
      return { deleted: unique.flatMap(({ id }) => entries.byId(id) ?? []).map(entries.show), failed }
    },

    async removeWorktree(worktree: Worktree): Promise<TrashEntry> {
      if (!isMadeBySennit(worktree)) {
        throw new SennitError('forbidden', `Sennit did not make ${worktree.path}, so it will not remove it.`, {
          hint: worktree.kind === 'main' ? 'Forget it with `sennit project remove`.' : 'Use `git worktree remove`.',
        })
      }
      const group = groupIdOf(worktree)
      return inTurn(group, async () => {
        refuseIfUsed(sessionsIn(group))
        await stow(group, () => {
          refuseIfUsed(sessionsIn(group))
          entries.add(worktrees.get(group), null)
        })
        return entries.show(entries.get(group))
      })
    },

    repair: () =>
      worktreeTrash.repair((group) => {
        const sessions = sessionsIn(group)
        refuseIfUsed(sessions.filter(({ inner, asleep }) => inner.run || asleep))
        for (const session of sessions) discard(session)
        if (sessions.length === 0) entries.add(worktrees.get(group), null)
      }),
  }
}
