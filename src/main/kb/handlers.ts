import { SennitError } from '../../shared/errors'
import { isClosed } from '../../shared/kb'
import type { CodeIndex } from '../code/code-index'
import { writeInBackground } from '../platform/disk-full'
import type { Caller, Handlers } from '../platform/handlers'
import { logFailure } from '../platform/log'
import { expandHome } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { remembered } from '../platform/remembered'
import type { Sessions } from '../sessions/sessions'
import type { Projects } from '../worktrees/projects'
import { idOf, namesOf } from './body'
import { contextOf } from './context'
import { create, move, taskNumberOf, update } from './editing'
import { inSlugOrder, refuseUnaccepted } from './entry'
import { fieldName } from './front-matter'
import type { Knowledge } from './knowledge'
import type { Edit, Library } from './library'
import { placesOf } from './places'
import { importFrom, sourceOf } from './sharing/import'
import { pull, push } from './sharing/remote'
import { deletedDocuments, restore, revert, slugInHistory } from './versions'
import { boardOf, commitsCiting, documentOf, filterOf, graphOf } from './views'

type Dependencies = Pick<Platform, 'db' | 'git' | 'paths'> & {
  projects: Projects
  code: CodeIndex
  sessions: Pick<Sessions, 'byId' | 'find' | 'subjects'>
  knowledge: Knowledge
}

export function kbHandlers({ db, git, paths, projects, code, sessions, knowledge }: Dependencies) {
  const { libraries, claims, sessionTasks } = knowledge
  const highestTask = ({ project }: Library) => remembered<number>(db, `highest task of ${project.path}`)

  /** Makes sure that a task's number is never given out again, even if its file is deleted by hand. */
  function retireNumber(library: Library, slug: string): void {
    const [highest, number] = [highestTask(library), taskNumberOf(slug)]
    writeInBackground('Retiring a number', () => number > (highest.get() ?? 0) && highest.set(number))
  }

  async function editing<T>(
    { subject, callerName }: { subject: string; callerName: string },
    task: (library: Library, edit: Edit) => Promise<T>,
  ): Promise<T> {
    const library = await libraries.at(subject)
    return library.edit(callerName, (edit) => task(library, edit))
  }

  /** Its dependants need its code, so a session's task is not complete until that has landed. */
  async function awaitsLanding(library: Library, slug: string, status: unknown, caller: Caller): Promise<boolean> {
    const session = sessions.byId(caller.session ?? '')
    const plain = String(status).trim().toLowerCase()
    const isFinished = isClosed(plain) && plain !== 'cancelled'
    const { slug: task, assignee } = library.entry(slug)
    return (
      isFinished &&
      session?.repo === library.project.path &&
      assignee === session.name &&
      sessionTasks.hasUnlandedWork({ ...session, task })
    )
  }

  return {
    'kb.init': (_input, { subject }) => libraries.init(subject),

    async 'kb.status'(_input, { subject: repo, callerName }) {
      const state = libraries.stateAt(repo)
      const library = state === 'present' ? await libraries.at(repo) : null
      const counts = {
        ready: library ? claims.countReady(library, callerName) : 0,
        problems: library ? library.allProblems() : [],
      }
      return { state, projectId: projects.at(repo)?.id ?? null, path: placesOf(paths, repo).folder, ...counts }
    },

    'kb.problems': async (_input, { subject }) => (await libraries.at(subject)).allProblems(),

    async 'kb.create'(input, { subject, callerName }) {
      const library = await libraries.openOrMake(subject)
      return library.edit(callerName, async (edit) => {
        const { slug } = await create(library, edit, input, highestTask(library).get() ?? 0)
        retireNumber(library, slug)
        return documentOf(library, slug)
      })
    },

    'kb.update': (input, call) =>
      editing(call, async (library, edit) => {
        if (input.body !== undefined && !input.version && (call.caller.kind === 'agent' || call.mostCharacters)) {
          throw new SennitError('conflict', "A new body could overwrite someone else's edit.", {
            hint: 'Give the version that kb_show returned. If its reply was cut, read it with `sennit kb show --json`.',
          })
        }
        if (call.caller.kind === 'agent') refuseUnaccepted(library.entry(input.slug))
        const key = Object.keys(input.fields ?? {}).findLast((name) => fieldName(name) === 'status') ?? 'status'
        const fields = (await awaitsLanding(library, input.slug, input.fields?.[key], call.caller))
          ? { ...input.fields, [key]: 'review' }
          : input.fields
        return documentOf(library, (await update(library, edit, { ...input, fields }, call.callerName)).slug)
      }),

    'kb.move': ({ slug, to }, call) =>
      editing(call, async (library, edit) => {
        const { moved, rewritten } = await move(library, edit, slug, to)
        return { document: documentOf(library, moved.slug), rewritten }
      }),

    'kb.remove': ({ slug }, call) =>
      editing(call, async (library, { remove }) => {
        const entry = library.entry(slug)
        if (!namesOf(entry.slug).map(idOf).includes(idOf(slug)))
          throw new SennitError('not-found', `${slug} has been moved to ${entry.slug}, so nothing was deleted.`)
        const document = documentOf(library, entry.slug)
        for (const each of [entry.slug, ...entry.formerSlugs]) retireNumber(library, each)
        // In one commit with a new document that resembles it, this would pass for a move.
        await library.folder.history.commit()
        await remove(document.slug)
        await library.folder.history.commit().catch(logFailure(`Recording the removal of ${document.slug}`))
        return document
      }),

    'kb.revert': ({ slug, version }, call) =>
      editing(call, async (library, edit) => documentOf(library, await revert(library, edit, slug, version))),

    'kb.restore': ({ slug, version }, call) =>
      editing(call, async (library, edit) => documentOf(library, await restore(library, edit, slug, version))),

    'kb.deleted': async ({ limit, ...filters }, { subject }) =>
      deletedDocuments(await libraries.at(subject), filterOf(filters), limit),

    async 'kb.show'({ slug, version, commits }, { subject }) {
      const library = await libraries.at(subject)
      const document = version
        ? documentOf(library, await slugInHistory(library, slug), await library.folder.readVersion(version))
        : documentOf(library, library.entry(slug).slug)
      const slugs = [document.slug, ...(library.graph.get(document.slug)?.formerSlugs ?? [])]
      return { ...document, commits: commits ? await commitsCiting(git, library.project.path, ...slugs) : [] }
    },

    async 'kb.list'({ limit, ...filters }, { subject }) {
      const library = await libraries.at(subject)
      const entries = library.graph
        .all()
        .filter(filterOf(filters) ?? Boolean)
        .toSorted(inSlugOrder)
        .slice(0, limit)
      return { documents: entries.map((entry) => library.graph.summaryOf(entry)), problems: library.allProblems() }
    },

    async 'kb.search'({ query, limit, ...filters }, { subject }) {
      const library = await libraries.at(subject)
      const isWanted = filterOf(filters)
      const found = library.index.search(query, limit, isWanted && ((slug) => isWanted(library.entry(slug))))
      return found.map(({ slug, snippet }) => ({ ...library.graph.summaryOf(library.entry(slug)), snippet }))
    },

    async 'kb.log'({ slug }, { subject }) {
      const library = await libraries.at(subject)
      return library.folder.history.logSinceCreation(`${await slugInHistory(library, slug)}.md`)
    },

    async 'kb.graph'({ slug, depth }, { subject }) {
      const library = await libraries.at(subject)
      return graphOf(library, slug ? library.entry(slug) : undefined, depth)
    },

    'kb.board': async ({ limit }, { subject }) => boardOf(await libraries.at(subject), limit),

    'kb.ready': ({ limit, claim }, call) =>
      editing(call, async (library, edit) => {
        const tasks = claims.ready(library, claim ?? call.callerName, claim ? 1 : limit)
        const [best] = tasks
        return claim && best
          ? [{ ...best, ...library.graph.summaryOf(await claims.assign(library, edit, best.slug, claim)) }]
          : tasks
      }),

    'kb.assign': ({ slug, agent, release }, call) =>
      editing(call, async (library, edit) => {
        if (call.caller.kind === 'agent') refuseUnaccepted(library.entry(slug))
        const { assignee } = library.entry(slug)
        const isOthers = assignee !== call.callerName && sessions.find(assignee ?? '')
        if (release && call.caller.kind === 'agent' && isOthers) {
          throw new SennitError('forbidden', `${slug} is held by the session ${assignee}.`, {
            hint: 'Ask it, or the user, to release it.',
          })
        }
        if (release) return library.graph.summaryOf(await claims.release(library, edit, slug))
        return library.graph.summaryOf(await claims.assign(library, edit, slug, agent ?? call.callerName))
      }),

    async 'kb.context'({ repo, ...wishes }, { subject, caller }) {
      const library = await libraries.at(subject)
      const checkout = async () => (repo ? library.project.path : (await sessions.subjects.worktree({}, caller)).path)
      // A session is given the rules when it starts. Any other client gets them here.
      return contextOf(library, { ...wishes, withRules: !caller.session }, async (reference) =>
        code.resolve(await checkout(), reference),
      )
    },

    async 'kb.import'({ folder }, { subject }) {
      const source = sourceOf(expandHome(folder))
      const library = await libraries.openOrMake(subject)
      return library.edit('import', (edit) => importFrom(library, edit, source))
    },
    'kb.pull': async ({ remote }, { subject }) => pull(git, await libraries.openOrMake(subject), remote),
    'kb.push': async ({ remote }, { subject }) => ({ remote: await push(git, await libraries.at(subject), remote) }),
  } satisfies Partial<Handlers>
}
