import { once } from 'node:events'
import { existsSync, statSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join } from 'node:path'
import { hasCode, SennitError } from '../../shared/errors'
import type { Session } from '../../shared/session'
import { spawnDetached } from '../platform/detached'
import type { Handlers } from '../platform/handlers'
import { expandHome } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { opener } from '../platform/system/conventions'
import { defaultBranch, listBranches } from './branches'
import { moveProject } from './move-project'
import { filesMatching, packagesIn } from './project-files'
import type { Projects } from './projects'
import type { Worktrees } from './worktrees'
import type { Setup } from './setup/setup'
import type { Surveys } from './watch/surveys'

const MAX_SUGGESTIONS = 200

/** The folders that a partly typed path could become. Hidden ones only once their dot is typed. */
async function completeFolder(typed: string): Promise<{ path: string; isRepository: boolean }[]> {
  const path = expandHome(typed === '~' ? '~/' : typed)
  if (!isAbsolute(path)) return []
  const [parent, start] = path.endsWith('/') ? [path, ''] : [dirname(path), basename(path).toLowerCase()]
  const entries = await readdir(parent, { withFileTypes: true }).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES')) return []
    throw error
  })
  return entries
    .filter(({ name }) => name.toLowerCase().startsWith(start) && (start !== '' || !name.startsWith('.')))
    .map(({ name }) => join(parent, name))
    .filter((entry) => existsSync(entry) && statSync(entry).isDirectory())
    .toSorted()
    .slice(0, MAX_SUGGESTIONS)
    .map((entry) => ({ path: entry, isRepository: existsSync(join(entry, '.git')) }))
}

/** How an editor is told to open a folder of another machine. */
function overSsh(program: string, destination: string, folder: string): string[] {
  const [name, host] = [basename(program), destination.replace(/^ssh:\/\//, '')]
  if (/^(code|codium|cursor|windsurf|positron)/.test(name)) return ['--remote', `ssh-remote+${host}`, folder]
  if (name.startsWith('zed')) return [`ssh://${host}${encodeURI(folder)}`]
  throw new SennitError('invalid-input', `Sennit does not know how "${name}" opens a folder on another machine.`, {
    hint: `Choose VS Code, Cursor, Windsurf or Zed as your editor, or open ${host}:${folder} yourself.`,
  })
}

/** The setting is a command line, as in `code --new-window`. The folder is passed to it as one argument. */
export async function openInEditor(
  { config, environment, paths }: Pick<Platform, 'config' | 'environment' | 'paths'>,
  folder: string,
  destination?: string,
): Promise<void> {
  const editor = config.current().ui.editor.trim() || opener()
  const program = /^(["'])(.*?)\1/.exec(editor)?.[2] ?? editor.split(' ')[0] ?? ''
  if (!(await environment.locate(program, { askAgain: true }))) {
    throw new SennitError('not-installed', `The editor command "${program}" was not found.`, {
      hint: 'Choose your editor in Settings, or set `editor` under [ui] in config.toml.',
    })
  }
  const [env, args] = [await environment.forChild(), destination ? overSsh(program, destination, folder) : [folder]]
  await once(spawnDetached('/bin/sh', ['-c', `${editor} "$@"`, 'sh', ...args], { log: paths.engineLog, env }), 'spawn')
}

export function worktreeHandlers(
  services: Pick<Platform, 'db' | 'git' | 'config' | 'environment' | 'paths'> & {
    projects: Projects
    worktrees: Worktrees
    setup: Setup
    surveys: Surveys
    sessions: { byId(id: string): Session | undefined }
    noteMaker: (worktreeId: string, sessionId: string) => void
  },
) {
  const { db, git, projects, worktrees, setup, surveys, sessions, noteMaker } = services
  return {
    'project.add': async ({ path }, { caller }) => {
      const folder = expandHome(path)
      const repo = caller.kind === 'user' && isAbsolute(folder) && (await projects.mainCheckout(folder))
      const moved = repo && projects.movedTo(repo)
      if (moved) return moveProject(services, moved, repo)
      const project = projects.add(await projects.locate(path))
      await worktrees.refresh(project)
      if (!projects.get(project.id)?.missing) await worktrees.identities.note(project)
      return project
    },
    async 'project.move'({ repo, path }, { subject }) {
      const project = projects.at(subject)
      if (!project)
        throw new SennitError('not-found', `${repo} is not a project.`, { hint: 'See `sennit project list`.' })
      if (!isAbsolute(expandHome(path))) throw new SennitError('invalid-input', 'A path starts with / or ~/.')
      return moveProject(services, project, await projects.mainCheckout(expandHome(path)))
    },
    'project.list': () => projects.all(),
    async 'project.branches'(_input, { subject }) {
      const branches = await listBranches(git, subject, { recentFirst: true })
      return {
        branches: branches.filter(({ target }) => !target).map(({ name }) => name),
        defaultBase: defaultBranch(branches)?.name ?? '',
      }
    },
    'project.files': ({ query, dir = '' }, { subject }) =>
      filesMatching(git, join(worktrees.usersCheckoutOf(subject) ?? subject, dir), query),
    'project.packages': (_input, { subject }) => packagesIn(git, worktrees.usersCheckoutOf(subject) ?? subject),
    'folder.list': ({ path }) => completeFolder(path),
    async 'worktree.list'({ repo }) {
      const path = repo && (await projects.locate(repo))
      const chosen = projects.all().filter((project) => !path || project.path === path)
      await Promise.all(chosen.map(worktrees.refresh))
      return path ? chosen.flatMap(({ id }) => worktrees.ofProject(id)) : worktrees.all()
    },
    async 'worktree.create'({ branch, base }, { subject, caller }) {
      const byAgent = caller.kind === 'agent'
      const parent = byAgent ? worktrees.byId(sessions.byId(caller.session)?.worktreeId ?? '') : undefined
      const draft = await worktrees.make(subject, { name: branch, branch, base, byAgent, parent })
      const [{ id }] = db.transaction(() => draft.keep())()
      if (caller.session) noteMaker(id, caller.session)
      await setup.begin(id, caller)
      await setup.waitForQuickHook(id)
      return worktrees.get(id)
    },
    'worktree.repair': (_input, { subject }) => worktrees.repair(subject),
    'worktree.openInEditor': (_input, { subject }) => openInEditor(services, subject.path).then(() => null),

    async 'worktree.status'(_input, { subject: { id, path, branch } }) {
      const { base, ahead, uncommitted, files, snapshot } = await surveys.take(id)
      return { path, branch, base, ahead, uncommitted, files, tree: snapshot.tree }
    },

    async 'worktree.watch'(_input, { subject, signal }) {
      const release = surveys.keepFresh(subject.id)
      if (!signal.aborted) await once(signal, 'abort')
      release()
      return null
    },
  } satisfies Partial<Handlers>
}
