import { createLifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import type { Paths } from '../platform/paths'
import type { Documents } from '../sessions/notes/documents'
import { relinked } from './body'
import { createClaims } from './claims'
import { createLibraries } from './libraries'
import { joinTasksToSessions, type TaskDependencies } from './work/session-tasks'

export type Knowledge = ReturnType<typeof createKnowledge>

type Dependencies = Omit<TaskDependencies, 'libraries' | 'claims'> & {
  paths: Paths
  documents: Pick<Documents, 'notes'>
}

export function createKnowledge(dependencies: Dependencies) {
  const { db, worktrees } = dependencies
  const { notes } = dependencies.documents
  const lifetime = createLifetime()

  /** Rewrites the links to a moved document in the notes of its project's worktrees. */
  async function relinkNotes(projectId: string, names: string[], to: string): Promise<void> {
    for (const { id } of worktrees.ofProject(projectId).filter((each) => notes.exist(each.id))) {
      const { text, version } = await notes.get(id, null)
      const edited = names.reduce((body, name) => relinked(body, name, to), text)
      // A link that stays as it was still leads to the document, by its former slug.
      if (edited !== text)
        await notes.write(id, { text: edited, version }, 'sennit').catch(logFailure('Relinking notes'))
    }
  }

  const libraries = createLibraries({ ...dependencies, relinkNotes }, lifetime)
  const claims = createClaims(db)
  const sessionTasks = joinTasksToSessions({ ...dependencies, libraries, claims }, lifetime)
  return lifetime.of({ libraries, claims, sessionTasks })
}
