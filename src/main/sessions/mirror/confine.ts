import { execFile } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { explain, SennitError } from '../../../shared/errors'
import type { Agent } from '../../agents/agent'
import { privateFolder } from '../../platform/paths'
import type { Platform } from '../../platform/platform'
import { gitFoldersOf } from '../../worktrees/git-folders'
import type { Program } from '../launch-plan'
import type { SessionRecord } from '../record'
import { bubblewrapArguments, ISOLATION } from './bubblewrap'
import { seatbeltArguments } from './seatbelt'
import type { View } from './view'

const isMac = process.platform === 'darwin'
const SANDBOX = isMac
  ? {
      command: '/usr/bin/sandbox-exec',
      trial: ['-p', '(version 1) (allow default)'],
      fix: 'Start Sennit outside any sandbox.',
    }
  : {
      command: 'bwrap',
      trial: ISOLATION,
      fix: 'Install bubblewrap (apt install bubblewrap), and allow it unprivileged user namespaces.',
    }

/** The path of the sandbox program. Refuses, with the fix, where the system cannot keep a mirror from writing. */
export async function requireSandbox({ environment }: Platform): Promise<string> {
  const refusal = (why: string) =>
    new SennitError('not-installed', `A mirror cannot be made read-only here: ${why}`, { hint: SANDBOX.fix })
  const program = await environment.locate(SANDBOX.command, { askAgain: true })
  if (!program) throw refusal(`${SANDBOX.command} is not installed.`)
  await promisify(execFile)(program, [...SANDBOX.trial, '/bin/sh', '-c', ':'], { env: {} }).catch((error: unknown) => {
    throw refusal(explain(error).trim().split('\n').at(-1) ?? '')
  })
  return program
}

const real = (paths: (string | null | undefined)[]) => [
  ...new Set(paths.flatMap((path) => (path?.startsWith('/') && existsSync(path) ? realpathSync(path) : []))),
]

async function viewOf(
  platform: Platform,
  session: SessionRecord,
  agent: Agent,
  { command, env }: Program,
): Promise<View> {
  const { git, paths, installation } = platform
  const checkouts = [session.worktreePath, ...session.includes.map(({ path }) => path)]
  const gitFolders = session.repo ? await Promise.all(checkouts.map((path) => gitFoldersOf(git, path))) : []
  const programs = [
    dirname(command),
    dirname(installation.node),
    dirname(installation.cli),
    ...(env.PATH ?? '').split(':'),
  ]
  return {
    hidden: real([paths.home]),
    shown: real([paths.bin, paths.worktrees, paths.scratch, dirname(paths.tokenSocket)]),
    needed: [...programs, ...real([homedir(), '/etc/resolv.conf', ...programs])],
    writable: real([join(paths.sessions, session.id), ...(agent.statePaths?.(env) ?? [])]),
    mirrored: real([session.repo, ...checkouts, ...gitFolders.flat()]),
  }
}

/** The same program, unable to write to anything but its scratch folder and its agent's own state. */
export async function confine(
  platform: Platform,
  session: SessionRecord,
  agent: Agent,
  program: Program,
): Promise<Program> {
  const { paths } = platform
  const sandbox = await requireSandbox(platform)
  const scratch = privateFolder(join(paths.sessions, session.id, 'scratch'))
  const env = {
    ...program.env,
    SENNIT_SOCKET: paths.tokenSocket,
    SENNIT_SCRATCH_PATH: scratch,
    TMPDIR: isMac ? scratch : '/tmp',
    GIT_OPTIONAL_LOCKS: '0',
  }
  // macOS does not nest sandboxes, so there an agent that brings one is left to its own read-only mode.
  if (isMac && agent.hasOwnSandbox) return { ...program, env }
  const view = await viewOf(platform, session, agent, program)
  const rules = isMac
    ? seatbeltArguments(view, real([paths.engineSocket, paths.hostSocket]))
    : bubblewrapArguments(view, program.cwd)
  return { ...program, env, command: sandbox, args: [...rules, program.command, ...program.args] }
}
