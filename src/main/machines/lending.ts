import { existsSync, statSync } from 'node:fs'
import { appendFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { CopyUpdate } from '../../shared/contract/peers'
import { SennitError } from '../../shared/errors'
import type { Project } from '../../shared/project'
import { isPresent } from '../../shared/session'
import { archive } from '../platform/archives'
import { keyedQueue } from '../platform/keyed-queue'
import { createLifetime } from '../platform/lifetime'
import { logFailure } from '../platform/log'
import { logUnlessUnreachable } from '../platform/peers'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import { readTextFile } from '../platform/text-file'
import { FETCH_EVERY_MS } from '../review/update/updates'
import type { Elsewhere } from '../sessions/elsewhere'
import { defaultBranch, listBranches, noCommitsIn, withoutRemote } from '../worktrees/branches'
import { repositoryAt } from '../worktrees/layout'
import type { Projects } from '../worktrees/projects'
import { repoConfig } from '../worktrees/repo-config'
import { copyRules, selectedIgnored } from '../worktrees/setup/copy-ignored'
import type { Setup } from '../worktrees/setup/setup'
import { branchWatcher } from '../worktrees/watch/refs'
import type { Worktrees } from '../worktrees/worktrees'
import { knownAmong, writePack } from './packs'
import { commit as commitId } from './reported'

const OWN_FILES = ['sennit.toml', '.worktreeinclude']
const GIT_FILES = ['shallow', 'info/attributes']
const COMMIT_HOOKS = ['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg']

/** A setting may name `/dev/null` or a folder, and a hook may be a program that was compiled for this machine. */
function textAt(file: string): string | null {
  const text = existsSync(file) && statSync(file).isFile() ? readTextFile(file) : null
  return text?.includes('\0') ? null : text
}

const textsIn = (folder: string, names: string[]) =>
  Object.fromEntries(names.map((file) => [file, textAt(join(folder, file))]))

type Needs = Pick<Platform, 'db' | 'git' | 'events' | 'config' | 'environment' | 'peers' | 'transfers'> & {
  projects: Projects
  worktrees: Worktrees
  setup: Setup
  elsewhere: Elsewhere
}

/** What a copy is sent besides the bases of its worktrees. A set-up needs the ignored files that it copies. */
interface Extras {
  commits?: string[]
  bases?: string[]
  forSetup?: boolean
}

export type Lending = ReturnType<typeof createLending>

/** Keeps the copies that other machines have of this one's projects current, so that those need no access to the forge. */
export function createLending({
  db,
  git,
  events,
  config,
  environment,
  peers,
  transfers,
  projects,
  worktrees,
  setup,
  elsewhere,
}: Needs) {
  const lifetime = createLifetime()
  const lent = rememberedByKey<true>(db, 'lent')
  const inOrder = keyedQueue()
  /** By machine and project, what its copy was last sent over the present connection. */
  const sent = new Map<string, { update?: string; copied?: string }>()
  const due = new Set<string>()
  const standInsOf = (projectId: string, machine: string) =>
    worktrees.ofProject(projectId).filter((each) => each.machine === machine)

  /** A checkout of these would need the forge or a key, and without one would quietly have the wrong files. */
  async function refuseUnlendable(repo: string): Promise<void> {
    const checkout = worktrees.usersCheckoutOf(repo) ?? repo
    const filtered = (name: string) => git.run(checkout, ['ls-files', '--error-unmatch', `:(attr:filter=${name})`])
    const [lfs, crypt] = await Promise.all([filtered('lfs'), filtered('git-crypt')])
    const kinds = {
      submodules: /\[submodule/.test(readTextFile(join(checkout, '.gitmodules')) ?? ''),
      'Git LFS': lfs.code === 0,
      'git-crypt': crypt.code === 0,
      'included repositories': repoConfig(config, repo)?.includes.length,
    }
    const [kind] = Object.entries(kinds).find(([, isUsed]) => isUsed) ?? []
    if (!kind) return
    throw new SennitError('invalid-input', `${repo} uses ${kind}, which Sennit cannot carry to another machine.`, {
      hint: 'Clone it there, and add that clone with `sennit project add MACHINE:PATH`.',
    })
  }

  /** What makes git treat files and commits there as it does here, though it is in no commit. */
  async function habitsIn(repo: string): Promise<Pick<CopyUpdate, 'gitFiles' | 'gitConfig' | 'hooks'>> {
    const [found, env, { folder, relative }] = await Promise.all([
      git.run(repo, ['config', '--path', '--get-regexp', String.raw`^(user\.(name|email)|core\.excludesfile)$`]),
      environment.forChild(),
      worktrees.hooks.settingsOf(repo),
    ])
    const { 'core.excludesfile': usersRules, ...identity }: Record<string, string> = Object.fromEntries(
      Array.from(found.stdout.toString().matchAll(/^(\S+) (.*)$/gm), ([, key, value]) => [key, value]),
    )
    const gitFolder = repositoryAt(repo) ?? repo
    const usualRules = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '', '.config'), 'git/ignore')
    const rules = [resolve(repo, usersRules ?? usualRules), join(gitFolder, 'info/exclude')].map(textAt)
    const scriptAt = (file: string) =>
      !relative && existsSync(file) && statSync(file).mode & 0o100 ? textAt(file) : null
    return {
      gitFiles: { ...textsIn(gitFolder, GIT_FILES), 'info/exclude': `${rules.filter(Boolean).join('\n')}\n` },
      gitConfig: { ...identity, ...(relative && { 'core.hooksPath': relative.setting }) },
      hooks: Object.fromEntries(COMMIT_HOOKS.map((hook) => [hook, scriptAt(join(folder, hook))])),
    }
  }

  async function describe(machine: string, { id, name, path: repo }: Project, also: string[]): Promise<CopyUpdate> {
    const [branches, habits] = await Promise.all([listBranches(git, repo), habitsIn(repo)])
    const main = defaultBranch(branches)
    if (!main) throw noCommitsIn(repo)
    const standIns = standInsOf(id, machine)
    const own = new Set(standIns.map(({ branch }) => branch))
    const bases = [
      main.name,
      ...also,
      ...standIns.flatMap(({ base, basesBelow = [] }) => [base ?? [], basesBelow].flat()),
    ]
    const followed = branches.flatMap((each) => (bases.includes(each.name) ? [each.upstream] : []))
    const wanted = new Set([...bases, ...followed, ...branches.map(({ target }) => target)])
    const refs: CopyUpdate['refs'] = Object.fromEntries(
      bases.filter((base) => !own.has(base)).map((base) => [`refs/heads/${base}`, null]),
    )
    for (const { name: branch, isRemote, commit, target } of branches) {
      const isWanted = isRemote
        ? wanted.has(branch) || wanted.has(withoutRemote(branch)) || own.has(withoutRemote(branch))
        : wanted.has(branch) && !own.has(branch)
      if (isWanted && !target) refs[`refs/${isRemote ? 'remotes' : 'heads'}/${branch}`] = commit
    }
    const { path: _path, includes: _includes, fetch: _fetch, ...settings } = repoConfig(config, repo) ?? {}
    return {
      name,
      refs,
      heads: Object.fromEntries(
        branches.flatMap((each) => (each.isRemote && each.target ? [[each.name, each.target]] : [])),
      ),
      checkout: { branch: main.isRemote ? null : main.name, commit: main.commit },
      ...habits,
      ownFiles: textsIn(worktrees.usersCheckoutOf(repo) ?? repo, OWN_FILES),
      settings,
      approved: setup.commands.approvedIn(repo),
    }
  }

  /** The ignored files that set-up copies, and a stamp that changes when one of them does. */
  async function copiedFilesOf(repo: string) {
    const checkout = worktrees.usersCheckoutOf(repo) ?? repo
    const rules = copyRules(setup.commands.read({ repo, path: checkout }).commands.copy, [checkout])
    const paths = (await selectedIgnored(git, checkout, rules)).filter((file) => existsSync(join(checkout, file)))
    return { checkout, paths, stamp: paths.map((file) => `${file} ${statSync(join(checkout, file)).ctimeMs}`).join() }
  }

  /** Brings a copy up to date, and makes it if need be. */
  function lend(machine: string, project: Project, { commits = [], bases = [], forSetup = false }: Extras = {}) {
    const [key, peer] = [`${machine} ${project.id}`, peers.get(machine)]
    return inOrder(key, () =>
      transfers.using(async (own) => {
        const [update, last] = [await describe(machine, project, bases), sent.get(key) ?? {}]
        const files = forSetup ? await copiedFilesOf(project.path) : undefined
        const now = { update: JSON.stringify(update), copied: files?.stamp ?? last.copied }
        const wants = [...new Set([...Object.values(update.refs).filter((tip) => tip !== null), ...commits])]
        if (now.update === last.update && now.copied === last.copied && commits.length === 0) return
        if (!lent.get(key)) lent.set(key, true)
        const tips = commitId.array().parse(await peer.call('guest.tips', { project: project.id }))
        if (wants.some((commit) => !tips.includes(commit))) {
          const [pack, haves] = [own(), await knownAmong(git, project.path, tips)]
          await writePack(git, project.path, { wants, haves }, (piece) => appendFile(transfers.pathOf(pack), piece))
          await transfers.send(peer, pack)
          update.pack = pack
        }
        if (files && (now.copied !== last.copied || tips.length === 0)) {
          const transfer = own()
          const hasAny = await archive(transfers.pathOf(transfer), files.checkout, files.paths)
          if (hasAny) await transfers.send(peer, transfer)
          update.copied = { transfer: hasAny ? transfer : null, paths: files.paths }
        }
        if (now.update !== last.update || update.pack || update.copied)
          await peer.call('guest.update', { project: project.id, update })
        sent.set(key, now)
      }),
    )
  }

  const inUse = () =>
    projects.all().filter(({ id, missing }) => !missing && worktrees.ofProject(id).some(({ machine }) => machine))

  /** In the background, since a machine that is away must hold up no other. */
  function refresh(some: Project[]): void {
    for (const project of some) {
      for (const [machine, peer] of peers.linked) {
        const key = `${machine} ${project.id}`
        if (due.has(key) || !peer.isConnected() || standInsOf(project.id, machine).length === 0) continue
        due.add(key)
        // One that has yet to begin will see this change too.
        inOrder(key, async () => due.delete(key))
          .then(() => lend(machine, project))
          .catch(logUnlessUnreachable(`Updating ${project.name} on ${machine}`))
      }
    }
  }

  const watchOnly = branchWatcher(git, async (repo) => refresh([projects.at(repo) ?? []].flat()), lifetime)
  const rewatch = lifetime.throttled(() => watchOnly(inUse().map(({ path }) => path)))
  events.onLocal(
    'peer:connected',
    (machine) => {
      for (const key of sent.keys()) if (key.startsWith(`${machine} `)) sent.delete(key)
      rewatch()
      refresh(inUse())
    },
    lifetime,
  )
  events.onLocal(
    'base:changed',
    ({ worktreeId }) => refresh([projects.get(worktrees.byId(worktreeId)?.projectId ?? '') ?? []].flat()),
    lifetime,
  )
  events
    .including(() => true)
    .on(({ type, on }) => {
      if (on ? type === 'worktree:created' || type === 'worktree:removed' : type === 'project:moved') rewatch()
      if (type === 'config:changed' && peers.linked.size > 0) refresh(inUse())
    }, lifetime)
  lifetime.every(FETCH_EVERY_MS, () => {
    const busy = new Set(
      elsewhere
        .all()
        .filter(isPresent)
        .map(({ projectId }) => projectId),
    )
    for (const { id, path } of busy.size > 0 ? inUse() : [])
      if (busy.has(id)) worktrees.bases.fetch(path).catch(logFailure(`Fetching ${path}`))
  })

  return lifetime.of({
    lend,
    refuseUnlendable,
    refreshAll: () => refresh(inUse()),
    isLent: (machine: string, projectId: string) => lent.get(`${machine} ${projectId}`) === true,
  })
}
