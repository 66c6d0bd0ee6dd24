import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { CopyUpdate } from '../../shared/contract/peers'
import { explain } from '../../shared/errors'
import { onBaseOf } from '../../shared/project'
import { extract } from '../platform/archives'
import type { Handlers } from '../platform/handlers'
import { realPathOf } from '../platform/inside'
import type { Lifetime } from '../platform/lifetime'
import { privateFolder } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { rememberedByKey } from '../platform/remembered'
import { refuseMidConflict } from '../review/changes/commit'
import { listBranches } from '../worktrees/branches'
import { listWorktrees } from '../worktrees/listing'
import type { Projects } from '../worktrees/projects'
import { areNested, setAside } from '../worktrees/set-aside'
import type { Setup } from '../worktrees/setup/setup'
import type { Surveys } from '../worktrees/watch/surveys'
import type { Worktrees } from '../worktrees/worktrees'
import { knownAmong, takePack, writePack } from './packs'

export type CopyNeeds = Pick<Platform, 'db' | 'git' | 'events' | 'config' | 'paths' | 'transfers'> & {
  projects: Projects
  worktrees: Worktrees
  surveys: Surveys
  setup: Setup
}

async function putFiles(folder: string, files: Record<string, string | null>, mode?: number): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true })
    await (text === null ? rm(join(folder, name), { force: true }) : writeFile(join(folder, name), text, { mode }))
  }
}

/** A machine's side of the hub's projects: it takes their bases and settings, and hands over what its agents have done. */
export function copyHandlers(needs: CopyNeeds, lifetime: Lifetime) {
  const { db, git, events, config, paths, transfers, projects, worktrees, surveys, setup } = needs
  const copiedPaths = rememberedByKey<string[]>(db, 'copied-paths')

  events.onLocal(
    'survey:taken',
    ({ worktree, survey, before }) => {
      if (projects.get(worktree.projectId ?? '')?.isCopy && survey.snapshot.commit !== before?.snapshot.commit)
        events.commit({ type: 'worktree:surveyed', worktreeId: worktree.id })
    },
    lifetime,
  )

  /** A branch that a session here is working on is that session's to move, so the hub's commit for it is passed over. */
  async function putRefs(repo: string, { refs, heads, checkout }: CopyUpdate): Promise<void> {
    const [[, ...linked], branches] = await Promise.all([listWorktrees(git, repo), listBranches(git, repo)])
    const atWork = new Set(linked.map(({ branch }) => `refs/heads/${branch}`))
    const tracking = branches.flatMap(({ name, isRemote, target }) =>
      isRemote && !target ? `refs/remotes/${name}` : [],
    )
    const changes = [...new Set([...tracking, ...Object.keys(refs)])].flatMap((ref) =>
      atWork.has(ref) ? [] : { ref, commit: refs[ref] },
    )
    // git cannot put `feat/x` in the place of `feat` in one transaction.
    const steps = [
      changes.flatMap(({ ref, commit }) => (commit ? [] : `delete ${ref}\n`)),
      changes.flatMap(({ ref, commit }) => (commit ? `update ${ref} ${commit}\n` : [])),
    ]
    const input = steps.map((commands) => `start\n${commands.join('')}commit\n`).join('')
    const isInTheWay = (old: string) =>
      !atWork.has(old) && changes.some(({ ref, commit }) => commit && areNested(ref, old))
    await setAside(
      git,
      repo,
      branches.filter(({ name, isRemote }) => !isRemote && isInTheWay(`refs/heads/${name}`)),
    )
    const isCheckedOut = branches.some(
      (each) => each.isCheckedOut && each.name === checkout.branch && each.commit === checkout.commit,
    )
    await git(repo, ['update-ref', '--no-deref', '--stdin'], { input })
    for (const [head, target] of Object.entries(heads))
      await git(repo, ['symbolic-ref', `refs/remotes/${head}`, `refs/remotes/${target}`])
    const how =
      checkout.branch && !atWork.has(`refs/heads/${checkout.branch}`)
        ? [checkout.branch]
        : ['--detach', checkout.commit]
    if (!isCheckedOut) await git(repo, ['checkout', '--quiet', '--force', ...how, '--'])
  }

  return {
    async 'guest.tips'({ project }) {
      const repo = projects.get(project)?.path
      return repo && existsSync(repo) ? [...new Set((await listBranches(git, repo)).map(({ commit }) => commit))] : []
    },

    async 'guest.update'({ project: id, update }) {
      const { name, pack, copied, checkout, settings } = update
      const repo = projects.get(id)?.path ?? join(realPathOf(privateFolder(join(paths.copies, id))), name)
      await worktrees.inRepositories([repo], () =>
        transfers.using(async (own) => {
          const format = `--object-format=${checkout.commit.length === 40 ? 'sha1' : 'sha256'}`
          if (!existsSync(join(repo, '.git')))
            await git(privateFolder(dirname(repo)), ['init', '--quiet', format, '--', repo])
          await putFiles(join(repo, '.git'), update.gitFiles)
          await putFiles(join(repo, '.git/hooks'), update.hooks, 0o755)
          for (const [key, value] of Object.entries(update.gitConfig)) await git(repo, ['config', key, value])
          if (pack) await takePack(git, repo, transfers.pathOf(own(pack)), { isTrusted: true })
          await putRefs(repo, update)
          await putFiles(repo, update.ownFiles)
          if (!copied) return
          for (const file of copiedPaths.get(id) ?? []) await rm(join(repo, file), { recursive: true, force: true })
          copiedPaths.set(id, copied.paths)
          if (copied.transfer) await extract(transfers.pathOf(own(copied.transfer)), repo)
        }),
      )
      const table = { ...settings, path: repo, includes: [], fetch: false }
      config.borrow(({ repos }) => ({
        repos: [...repos.filter(({ path }) => path !== repo), table].toSorted((a, b) => a.path.localeCompare(b.path)),
      }))
      projects.addCopy({
        id,
        name: projects.draft(repo).name,
        path: repo,
        isCopy: true,
        createdAt: new Date().toISOString(),
      })
      const known = setup.commands.approvedIn(repo)
      if (update.approved.every((hash) => known.includes(hash))) return null
      setup.commands.takeApprovals(repo, update.approved)
      await setup.retryAwaitingApproval(repo)
      return null
    },

    async 'guest.snapshot'({ worktree: id, haves, isFresh, onBase }, { send }) {
      if (onBase) worktrees.update(id, onBaseOf(onBase))
      const { snapshot, ahead, ranges, hold } = await (isFresh || onBase ? surveys.take(id) : surveys.latest(id))
      const { checkout, head, tree, commit, leftOut } = snapshot
      const release = hold()
      const sendAs = (pack: 'commits' | 'edits') => (piece: Buffer) => send({ pack, data: piece.toString('base64') })
      try {
        if (!haves.includes(head))
          await writePack(
            git,
            checkout,
            { wants: [head], haves: await knownAmong(git, checkout, haves) },
            sendAs('commits'),
          )
        await writePack(snapshot.git, checkout, { wants: [commit], haves: [head] }, sendAs('edits'))
      } finally {
        release()
      }
      const midway = await refuseMidConflict(git, checkout).then(() => null, explain)
      const inSubmodule = ranges.length > 1 ? `${checkout} has work in a submodule, which stays on its machine.` : null
      return { head, tree, leftOut, isAhead: ahead > 0, obstacle: midway ?? inSubmodule }
    },
  } satisfies Partial<Handlers>
}
