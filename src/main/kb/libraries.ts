import { appendFileSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { SennitError } from '../../shared/errors'
import { keyedQueue } from '../platform/keyed-queue'
import type { Lifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import { moveFolder } from '../platform/move-folder'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { readTextFile } from '../platform/text-file'
import { commonGitFolderOf } from '../worktrees/git-folders'
import { missingRepository, type Projects } from '../worktrees/projects'
import { openLibrary, type Library } from './library'
import { placesOf, stateOf } from './places'
import { TEMPLATES } from './templates'

const EXCLUDED = '/.sennit/kb/'

/** Refills a vanished folder, replacing no file. The spare copy comes first, since it is newer than the history. */
async function putBack({ spare, folder: { history } }: Library): Promise<void> {
  await spare.putBack()
  const missing = await history.git(['ls-files', '--deleted', '-z'])
  await history.git(['checkout-index', '--index', '-z', '--stdin'], { input: missing })
}

type Dependencies = Pick<Platform, 'db' | 'git' | 'events' | 'paths'> & {
  projects: Projects
  relinkNotes: (projectId: string, names: string[], to: string) => Promise<void>
}

export type Libraries = ReturnType<typeof createLibraries>

/** The knowledge base of each project that has one. */
export function createLibraries(dependencies: Dependencies, lifetime: Lifetime) {
  const { git, paths, events, projects, relinkNotes } = dependencies
  const opened = new Map<string, Library>()
  const oneAtATime = keyedQueue()
  const stateAt = (repo: string) => stateOf(placesOf(paths, repo))

  function open(repo: string): Library {
    const places = placesOf(paths, repo)
    const project = projects.add(repo)
    privateFolder(dirname(places.index))
    const library = openLibrary(dependencies, project, places, (names, to) => relinkNotes(project.id, names, to))
    opened.set(repo, library)
    return library
  }

  async function at(repo: string): Promise<Library> {
    const state = stateAt(repo)
    if (state !== 'present' && !existsSync(repo)) throw missingRepository(repo)
    if (state === 'none')
      throw new SennitError('not-found', `${repo} has no knowledge base.`, {
        hint: 'Creating the first document makes one.',
      })
    if (state === 'vanished') {
      throw new SennitError('not-found', `${placesOf(paths, repo).folder} has vanished, but its history is safe.`, {
        hint: 'Restore it with `sennit kb init`.',
      })
    }
    const library = opened.get(repo) ?? open(repo)
    await library.caughtUp()
    return library
  }

  async function hideFromGit(repo: string): Promise<void> {
    const file = join(await commonGitFolderOf(git, repo), 'info/exclude')
    const text = readTextFile(file) ?? ''
    mkdirSync(dirname(file), { recursive: true })
    if (!text.split(/\r?\n/).includes(EXCLUDED))
      appendFileSync(file, `${/(^|\n)$/.test(text) ? '' : '\n'}${EXCLUDED}\n`)
  }

  const init = (repo: string) =>
    oneAtATime(repo, async () => {
      const places = placesOf(paths, repo)
      const state = stateOf(places)
      await hideFromGit(repo)
      mkdirSync(places.folder, { recursive: true })
      const library = opened.get(repo) ?? open(repo)
      await library.folder.change('user', async () => {
        if (state === 'vanished') await putBack(library)
        // With this, `git -C .sennit/kb log` works, and `git clean -xdf` spares the folder.
        if (state !== 'present') writeFileSync(join(places.folder, '.git'), `gitdir: ${places.history}\n`)
      })
      library.rescan()
      await library.edit('user', async ({ write }) => {
        if (state === 'none') for (const [slug, text] of Object.entries(TEMPLATES)) await write(slug, text)
      })
      await library.folder.history.commit()
      return {
        path: places.folder,
        outcome: ({ none: 'created', vanished: 'restored', present: 'existed' } as const)[state],
      }
    })

  async function openOrMake(repo: string): Promise<Library> {
    if (stateAt(repo) === 'none' && existsSync(repo)) await init(repo)
    return at(repo)
  }

  function openSoon(repo: string): void {
    if (stateAt(repo) === 'present')
      lifetime.after(0, () => at(repo).catch(logFailure(`Opening the knowledge base of ${repo}`)))
  }

  function close(repo: string): void {
    opened.get(repo)?.[Symbol.dispose]()
    opened.delete(repo)
  }

  for (const { path } of projects.all()) openSoon(path)
  lifetime.defer(() => [...opened.keys()].forEach(close))
  events.on((event) => {
    if (event.type === 'project:removed') close(event.project.path)
    if (event.type === 'project:moved') openSoon(event.project.path)
  }, lifetime)
  projects.addMoveParticipant(({ from, to }) => {
    const [before, after] = [placesOf(paths, from), placesOf(paths, to)]
    for (const repo of [from, to]) close(repo)
    for (const place of ['history', 'spare'] as const) moveFolder(before[place], after[place])
    // The index is made again from the files.
    rmSync(before.index, { force: true })
    const link = join(after.folder, '.git')
    if (statSync(link, { throwIfNoEntry: false })?.isFile()) writeFileSync(link, `gitdir: ${after.history}\n`)
  }, lifetime)

  return { at, init, openOrMake, stateAt }
}
