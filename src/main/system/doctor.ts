import { execFile } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import type { Finding } from '../../shared/contract/system'
import { counted } from '../../shared/counted'
import { explain, SennitError } from '../../shared/errors'
import { formatBytes } from '../../shared/format-bytes'
import type { Machine } from '../../shared/machine'
import type { Worktree } from '../../shared/project'
import type { Session } from '../../shared/session'
import type { AgentInfo } from '../../shared/settings'
import type { Agents } from '../agents/catalog'
import { compareVersions } from '../platform/build'
import { freeBytes } from '../platform/disk-full'
import { diskUses } from '../platform/disk-use'
import { withoutLaunchers } from '../platform/inherited-environment'
import { ancestorsOf, realPathOf } from '../platform/inside'
import { loginVariables } from '../platform/login-shell'
import type { Paths } from '../platform/paths'
import type { Platform } from '../platform/platform'
import { shellQuote } from '../platform/shell-quote'
import { folderEvents } from '../platform/system/folder-events'
import { countPolledFolders } from '../platform/watch/polling'
import { requireSandbox } from '../sessions/mirror/confine'
import type { Sessions } from '../sessions/sessions'
import type { Terminals } from '../terminals/terminals'
import type { Worktrees } from '../worktrees/worktrees'
import type { LoginCheck } from './login-check'

/** This is the first version that has `merge-tree --write-tree`. */
const OLDEST_GIT = '2.38'
/** The heaviest agent takes some seconds to say its version on a busy machine. */
const VERSION_TIMEOUT_MS = 30_000
/** A checkout and its dependencies often take more than this. */
const LOW_DISK_BYTES = 2e9

const versionIn = (text: string) => /\d+(\.\d+)+/.exec(text)?.[0]

const ok = (name: string, detail: string): Finding => ({ name, state: 'ok', detail, fix: null })

function failed(name: string, state: Finding['state'], error: unknown): Finding {
  const known = error instanceof SennitError ? error : undefined
  return { name, state, detail: known?.message ?? explain(error), fix: known?.hint ?? null }
}

export async function checkGit({ git }: Pick<Platform, 'git'>): Promise<Finding> {
  const version = versionIn(await git('/', ['--version'])) ?? '0'
  if (compareVersions(version, OLDEST_GIT) >= 0) return ok('git', version)
  return { name: 'git', state: 'problem', detail: `${version} is too old.`, fix: `Install git ${OLDEST_GIT} or later.` }
}

/** Only an agent that Sennit knows is asked its version: any other program could take `--version` for a prompt. */
async function checkAgent(
  { environment, config, agents }: Pick<Platform, 'environment' | 'config'> & { agents: Agents },
  agent: AgentInfo,
): Promise<Finding> {
  const { label: name, path, command, installHint } = agent
  if (!path) {
    const isDefault = config.state().settings.defaultAgent === agent.name
    const fix = isDefault ? `${installHint} (or choose another default_agent)` : installHint
    return { name, state: isDefault ? 'warning' : 'absent', detail: `"${command}" is not on the PATH.`, fix }
  }
  if (!agents.isBuiltIn(agent.name) || agents.find(agent.name)?.isShell) return ok(name, path)
  try {
    const options = { env: await environment.forChild(), cwd: homedir(), timeout: VERSION_TIMEOUT_MS }
    const { stdout } = await promisify(execFile)(path, ['--version'], options)
    const [version, oldest] = [versionIn(stdout), agents.find(agent.name)?.oldestVersion]
    if (version && oldest && compareVersions(version, oldest) < 0) {
      const detail = `${version} at ${path} is too old: Sennit needs ${oldest} or later.`
      return { name, state: 'problem', detail, fix: installHint }
    }
    return ok(name, `${stdout.trim().split('\n')[0]} at ${path}`)
  } catch {
    return { name, state: 'problem', detail: `\`${path} --version\` fails.`, fix: installHint }
  }
}

async function checkPath({ environment, paths }: Pick<Platform, 'environment' | 'paths'>): Promise<Finding> {
  const name = 'PATH'
  const login = await loginVariables(environment.shell, withoutLaunchers(process.env))
  if (!login) {
    const detail = `Your login shell, ${environment.shell}, failed or did not answer in time, so agents may miss programs.`
    return { name, state: 'warning', detail, fix: 'Make sure its start-up files neither wait for input nor exit.' }
  }
  const inUse = (await environment.forChild()).PATH?.split(':') ?? []
  const added = login.PATH?.split(':').filter((folder) => folder && !inUse.includes(folder)) ?? []
  if (added.length > 0) {
    const detail = `Your shell has gained ${added.join(', ')} since the engine started.`
    return { name, state: 'warning', detail, fix: 'Run `sennit engine restart`; agents keep running.' }
  }
  if (await which('sennit', { path: login.PATH, nothrow: true })) return ok(name, `Taken from ${environment.shell}`)
  return {
    name,
    state: 'absent',
    detail: '`sennit` is on the PATH of sessions only.',
    fix: `Turn on "Command line" in Settings, or add ${paths.bin} to yours.`,
  }
}

function checkSandbox({ environment }: Pick<Platform, 'environment'>): Promise<Finding> {
  return requireSandbox({ environment }).then(
    (program) => ok('Sandbox', `${program} keeps mirrors read-only`),
    (error: unknown) => failed('Sandbox', 'warning', error),
  )
}

function foldersIn(parent: string): string[] {
  if (!existsSync(parent)) return []
  const entries = readdirSync(parent, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !entry.name.startsWith('.'),
  )
  const real = realPathOf(parent)
  return entries.map(({ name }) => join(real, name))
}

function checkWorktrees(paths: Paths, worktrees: Worktree[], sessions: Session[]): Finding[] {
  const name = 'Worktrees'
  const warning = (detail: string, fix: string): Finding => ({ name, state: 'warning', detail, fix })
  const inUse = new Set(sessions.map(({ worktreeId }) => worktreeId))
  const findings = worktrees.flatMap(({ id, kind, path, includedIn, missing }) => {
    if (kind === 'main' && missing)
      return warning(
        `${path} is missing.`,
        `If it has moved, run \`sennit project move ${shellQuote(path)} NEW-PATH\`.`,
      )
    const remove = `\`sennit worktree remove ${shellQuote(path)}\``
    if (!existsSync(path)) return warning(`${path} is missing.`, `Run \`sennit worktree repair ${shellQuote(path)}\`.`)
    const isUnused = kind === 'managed' && !includedIn && !inUse.has(id)
    return isUnused
      ? warning(`${path} has no session.`, `Start one there with --worktree, or trash it with ${remove}.`)
      : []
  })
  const held = new Set(worktrees.flatMap(({ path }) => [path, ...ancestorsOf(path)]))
  const strays = [...paths.allWorktrees.flatMap(foldersIn), ...paths.allScratch]
    .flatMap(foldersIn)
    .filter((folder) => !held.has(folder))
    .map((folder) =>
      warning(
        `${folder} belongs to no project.`,
        'Keep what you need of it, delete it, and run `git worktree prune` in its repository.',
      ),
    )
  return findings.length + strays.length > 0 ? [...findings, ...strays] : [ok(name, 'None is orphaned or missing')]
}

async function checkDisk(paths: Paths): Promise<Finding> {
  const groups = [paths.allWorktrees, [paths.spares], [paths.trash], [paths.terminalLogs]]
  const sizes = await diskUses(groups.flat())
  const sizeOf = (folders: string[]) => folders.reduce((sum, folder) => sum + (sizes.get(folder) ?? 0), 0)
  const [worktrees = 0, spares = 0, trash = 0, logs = 0] = groups.map(sizeOf)
  const parts = { worktrees, spares, trash, logs, free: freeBytes(paths.home) }
  const detail = Object.entries(parts)
    .map(([part, bytes]) => `${formatBytes(bytes)} ${part}`)
    .join(', ')
  if (parts.free >= LOW_DISK_BYTES) return ok('Disk', detail)
  return { name: 'Disk', state: 'warning', detail, fix: 'Run `sennit delete --done`, then `sennit trash empty`.' }
}

function checkWatching(): Finding[] {
  const polled = countPolledFolders()
  if (polled === 0) return []
  const detail = `The system has no watch left for ${counted(polled, 'folder')}, so changes there show late.`
  return [{ name: 'Watching', state: 'warning', detail, fix: folderEvents().remedy }]
}

function checkConfig({ config }: Pick<Platform, 'config'>): Finding {
  const { path, problem } = config.state()
  return problem ? { name: 'Config', state: 'problem', detail: problem, fix: 'Correct that line.' } : ok('Config', path)
}

async function checkHost(terminals: Terminals): Promise<Finding> {
  // The request fails if the host has stopped answering, even if the heartbeat has not noticed yet.
  await terminals.list()
  if (!terminals.isHostOutdated()) return ok('PTY host', `pid ${terminals.hostPid()}`)
  const fix = 'When your agents are at rest, run `sennit engine renew`, which restarts and resumes them.'
  return { name: 'PTY host', state: 'warning', detail: 'It is from an older version of Sennit.', fix }
}

async function checkLogin(loginCheck: LoginCheck): Promise<Finding[]> {
  await loginCheck.check()
  const fault = loginCheck.fault()
  return fault ? [failed('Login', 'problem', fault)] : []
}

function checkMachine({ name, state, problem, version }: Machine): Finding {
  if (state !== 'unreachable') return ok(`Machine ${name}`, state === 'connected' ? `Sennit ${version}` : 'Connecting')
  return {
    name: `Machine ${name}`,
    state: 'warning',
    detail: problem ?? '',
    fix: 'Sennit keeps trying. Its agents carry on.',
  }
}

export type DoctorNeeds = Pick<Platform, 'config' | 'paths' | 'git' | 'environment'> & {
  agents: Agents
  terminals: Terminals
  worktrees: Pick<Worktrees, 'all'>
  sessions: Pick<Sessions, 'all'>
  loginCheck: LoginCheck
  machines: { list(): Machine[] }
}

/** Runs all the checks at once. A check that throws becomes a finding under its own name. */
export async function runDoctor(needs: DoctorNeeds): Promise<Finding[]> {
  const { paths, agents, terminals, worktrees, sessions, loginCheck } = needs
  const checks: Record<string, () => Promise<Finding | Finding[]>> = {
    git: () => checkGit(needs),
    Config: async () => checkConfig(needs),
    'PTY host': () => checkHost(terminals),
    Login: () => checkLogin(loginCheck),
    Watching: async () => checkWatching(),
    Agents: async () => Promise.all((await agents.list()).map((agent) => checkAgent(needs, agent))),
    PATH: () => checkPath(needs),
    Sandbox: () => checkSandbox(needs),
    Worktrees: async () =>
      checkWorktrees(
        paths,
        worktrees.all().filter(({ machine }) => !machine),
        sessions.all(),
      ),
    Machines: async () => needs.machines.list().map(checkMachine),
    Disk: () => checkDisk(paths),
  }
  const results = Object.entries(checks).map(([name, check]) =>
    check().catch((error: unknown) => failed(name, 'problem', error)),
  )
  return (await Promise.all(results)).flat()
}
