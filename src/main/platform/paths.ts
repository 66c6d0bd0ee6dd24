import { mkdirSync, lstatSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { SennitError } from '../../shared/errors'
import { realPathOf } from './inside'
import { defaultFolders, workFolderOf } from './system/folders'

export type Paths = ReturnType<typeof sennitPaths>

/** macOS allows 104 bytes in a socket's path, Linux 108. */
const MAX_SOCKET_FOLDER_BYTES = 88

/** SQLite opens no file whose path is over 504 bytes, and the rest is for the names of the databases. */
const MAX_HOME_BYTES = 400

export function refuseLongHome(home: string): void {
  const bytes = Buffer.byteLength(realPathOf(home))
  if (bytes <= MAX_HOME_BYTES) return
  throw new SennitError('limit', `The path of SENNIT_HOME may be ${MAX_HOME_BYTES} bytes long, and is ${bytes}.`, {
    hint: 'Choose a shorter one.',
  })
}

export function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path
}

export function sennitFolders(env = process.env): { home: string; configFolder: string } {
  const chosen = env.SENNIT_HOME && resolve(expandHome(env.SENNIT_HOME))
  return chosen ? { home: chosen, configFolder: chosen } : defaultFolders(env)
}

/** FNV-1a. Loading node:crypto for this would slow every command. */
export function fingerprint(text: string): string {
  let hash = 0xcbf29ce484222325n
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n)
  return hash.toString(36)
}

/** Creates an owner-only folder, and refuses one that somebody else could have prepared. */
export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 })
  const stats = lstatSync(path)
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0) {
    throw new SennitError('forbidden', `${path} is not a folder that only you can open.`, {
      hint: 'Remove it, or run `chmod 700` on it.',
    })
  }
  return path
}

/** Every spelling of a home gives one folder, or a client would wait for an engine that listens elsewhere. */
function socketFolder(home: string): string {
  const real = realPathOf(home)
  const run = join(real, 'run')
  if (Buffer.byteLength(run) <= MAX_SOCKET_FOLDER_BYTES) return run
  return privateFolder(`/tmp/sennit-${process.getuid?.()}-${fingerprint(real)}`)
}

export function sennitPaths(env: NodeJS.ProcessEnv = process.env) {
  const { home, configFolder } = sennitFolders(env)
  const run = join(home, 'run')
  const work = workFolderOf(home, env)
  const inBoth = (name: string) => [...new Set([work, home])].map((folder) => join(folder, name))
  // A mirror is told its socket, and sees neither folder as it is.
  const sockets = env.SENNIT_SOCKET ? run : socketFolder(home)
  return {
    home,
    config: join(configFolder, 'config.toml'),
    database: join(home, 'sennit.db'),
    /** Sockets, locks and pid files. */
    run,
    engineSocket: env.SENNIT_SOCKET || join(sockets, 'engine.sock'),
    /** Says which build the running engine is. */
    engineBuild: join(run, 'engine-build.json'),
    /** The desktop package's copies of the engine, the PTY host, the CLI and Node, one for each version. */
    runtimes: join(home, 'runtimes'),
    /** This socket lets in only callers with a token. It is the only one that a mirror can see. */
    tokenSocket: join(sockets, 'token/e.sock'),
    hostSocket: join(sockets, 'host.sock'),
    engineLog: join(home, 'logs/engine.log'),
    hostLog: join(home, 'logs/pty-host.log'),
    terminalLogs: join(home, 'terminals'),
    /** Holds the folders in which builds run: `worktrees`, `spares`, `scratch` and `landing`. It is often `home`. */
    work,
    worktrees: join(work, 'worktrees'),
    /** Files checked out ahead of the session that will need them. */
    spares: join(work, 'spares'),
    /** The folders of sessions that have no repository. */
    scratch: join(work, 'scratch'),
    /** Each holds worktrees, by project. Version 0.1.0 made them in `home` on every system, and they stay there. */
    allWorktrees: inBoth('worktrees'),
    /** Each holds scratch folders, for the same reason. */
    allScratch: inBoth('scratch'),
    /** The worktrees in which landings run their checks. */
    landing: join(work, 'landing'),
    notes: join(home, 'notes'),
    store: join(home, 'store'),
    trash: join(home, 'trash'),
    checkpoints: join(home, 'checkpoints'),
    /** The git objects of uncommitted files, for as long as a diff or the conflict radar needs them. */
    surveys: join(home, 'surveys'),
    /** One folder per session, for what its launch needs. */
    sessions: join(home, 'sessions'),
    /** On the hub, an empty checkout for each worktree that another machine has of one of its projects. */
    standIns: join(home, 'stand-ins'),
    /** On another machine, the repositories of the hub's projects. */
    copies: join(home, 'copies'),
    /** Files on their way to or from another machine. */
    transfers: join(home, 'transfers'),
    /** On every session's PATH. */
    bin: join(home, 'bin'),
  }
}
