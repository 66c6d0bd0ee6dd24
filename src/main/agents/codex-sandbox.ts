import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser'
import { z } from 'zod'
import type { Permissions } from '../../shared/session'
import type { Launch } from './agent'

const MODES: Record<Permissions, string[]> = {
  ask: ['--sandbox=read-only', '--ask-for-approval=on-request'],
  edits: ['--sandbox=workspace-write', '--ask-for-approval=on-request'],
  auto: ['--approve-for-me'],
  bypass: ['--dangerously-bypass-approvals-and-sandbox'],
}

/** What a commit writes in the folder that worktrees share. Not `config` or `hooks`, which run outside any sandbox. */
const WRITTEN_BY_A_COMMIT = ['objects', 'refs/heads', 'logs/refs/heads', 'reftable', 'lfs']

export const codexHome = (env: Record<string, string>) => env.CODEX_HOME || join(env.HOME ?? homedir(), '.codex')

/** A main checkout gets none: its index lies beside `config`, so Codex asks before it commits there. */
function commitFolders(gitFolders: string[]): string[] {
  return gitFolders.flatMap((own) => {
    const shared = dirname(dirname(own))
    if (!gitFolders.includes(shared)) return []
    return [own, ...WRITTEN_BY_A_COMMIT.map((name) => join(shared, name)).filter((path) => existsSync(path))]
  })
}

const userConfig = z.object({ sandbox_workspace_write: z.object({ writable_roots: z.array(z.string()) }) })

async function usersOwnRoots(home: string): Promise<string[]> {
  const config = await readFile(join(home, 'config.toml'), 'utf8')
    .then((text) => getStaticTOMLValue(parseTOML(text.replace(/^\uFEFF/, ''))))
    // There may be no file, and Codex itself explains one that it cannot read.
    .catch(() => null)
  const roots = userConfig.safeParse(config).data?.sandbox_workspace_write.writable_roots ?? []
  return roots.map((root) => (root.startsWith('~') ? root : resolve(home, root)))
}

export async function sandboxArguments(launch: Launch): Promise<string[]> {
  const { permissions, readOnly, extraFolders, env } = launch
  // macOS does not nest sandboxes, so Codex's own is all that confines a mirror, and nobody may approve a way out.
  if (readOnly && process.platform === 'darwin') return ['--sandbox=read-only', '--ask-for-approval=never']
  // Inside Sennit's sandbox, `workspace-write` could not start: it makes mount points in the worktree.
  if (readOnly && permissions !== 'bypass') return ['--sandbox=read-only']
  const mode = permissions ? MODES[permissions] : []
  if (permissions === 'ask' || permissions === 'bypass') return mode
  const folders = [...extraFolders, ...commitFolders(await launch.gitFolders())]
  if (permissions || folders.length === 0) return [...mode, ...folders.map((folder) => `--add-dir=${folder}`)]
  // `--add-dir` is fatal in a read-only sandbox, while this is ignored there. It replaces the user's list.
  const roots = [...(await usersOwnRoots(codexHome(env))), ...folders]
  return ['-c', `sandbox_workspace_write.writable_roots=${JSON.stringify(roots)}`]
}
