import { createNotes } from '../../documents/notes'
import { createStore } from '../../documents/store'
import { logFailure } from '../../platform/log'
import type { Uses } from '../uses'

type Needs = Uses<'git' | 'events' | 'paths' | 'lifetime' | 'everywhere' | 'projects' | 'participants'>

export type Documents = ReturnType<typeof createDocuments>

/** Notes and the store, and their part in a session's life. */
export function createDocuments(needs: Needs) {
  const { events, lifetime, participants, projects, everywhere: sessions } = needs
  const notes = lifetime.own(createNotes(needs))

  participants.briefings.push(({ worktreeId, parent: parentId }) => {
    const parent = sessions.byId(parentId ?? '')
    const pointers = [
      notes.exist(worktreeId) && 'Your worktree has notes: read them with read_notes.',
      parent && `Your parent may have a plan in its notes: read_notes with worktree "${parent.name}".`,
    ]
    return pointers.filter(Boolean).join(' ') || null
  })

  function copyNotes(from: string, to: string, by: string): void {
    notes
      .get(from, null)
      .then(({ text }) => notes.write(to, { text, append: true }, by))
      .catch(logFailure('Copying notes'))
  }

  events.on((event) => {
    if (event.type !== 'session:created') return
    const { forkOf, worktreeId } = event.session
    const source = sessions.byId(forkOf ?? '')
    if (!source || !notes.exist(source.worktreeId) || notes.exist(worktreeId)) return
    copyNotes(source.worktreeId, worktreeId, source.name)
  }, lifetime)

  const store = lifetime.own(createStore(needs))
  projects.addMoveParticipant((move) => {
    store.move(move)
    for (const [gone, kept] of move.merged) if (notes.exist(gone)) copyNotes(gone, kept, 'sennit')
  }, lifetime)
  return { notes, store }
}
