import { spawn } from 'node:child_process'
import { createReadStream, existsSync } from 'node:fs'
import { hasCode, SennitError } from '../../shared/errors'
import type { Variables } from './inherited-environment'
import { showingMark } from './processes'

/** This leaves time for a large checkout with LFS. A git that takes longer is stuck. */
const TIMEOUT_MS = 10 * 60_000
/** After git has exited, only something a hook left running can still hold its output open. */
const DRAIN_MS = 1000
/** Enough to list a million files. Output that can be longer, such as a patch, goes to `onOutput`. */
const MAX_OUTPUT_BYTES = 200_000_000
/** A hook can print without end, and the cause of a failure comes last. */
const KEPT_ERROR_CHARACTERS = 100_000

export interface GitProcessOptions {
  /** The user asked for this, so the repository's hooks run. By default neither they nor fsmonitor do. */
  hooks?: boolean
  input?: string | Buffer
  /** In place of `input`, for what is too large to hold. */
  inputFile?: string
  env: Variables
  timeoutMs?: number
  /** Ends git at once, even while the engine is on its way out. */
  signal?: AbortSignal
  /** Takes the output piece by piece, in place of the result. git waits for it, and is ended if it rejects. */
  onOutput?: (piece: Buffer) => Promise<void>
}

export interface GitResult {
  code: number
  stdout: Buffer
  stderr: string
}

function failedToStart(error: unknown, cwd: string): unknown {
  if (!hasCode(error, 'ENOENT', 'ENOTDIR')) return error
  return existsSync(cwd)
    ? new SennitError('not-installed', 'git is not installed.', { hint: 'Install it and put it on your PATH.' })
    : new SennitError('not-found', `The folder ${cwd} does not exist.`)
}

/** Runs one git process to its end, within the bounds on its time and its output. */
export function runGit(cwd: string, args: string[], options: GitProcessOptions): Promise<GitResult> {
  const { env, hooks, input, inputFile, onOutput, signal, timeoutMs = TIMEOUT_MS } = options
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    // In a session of its own it has no terminal, so ssh cannot ask for a password either.
    const child = spawn(...showingMark('git', args, env), { cwd, env, detached: true })
    const pipes = [child.stdout, child.stderr]
    const stdout: Buffer[] = []
    let size = 0
    let stderr = ''
    let taken: Promise<unknown> = Promise.resolve()

    function giveUp(error: unknown): void {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM')
      for (const pipe of pipes) pipe.destroy()
      reject(error)
    }

    function keep(piece: Buffer): void {
      stdout.push(piece)
      size += piece.length
      if (size > MAX_OUTPUT_BYTES)
        giveUp(new SennitError('limit', `git printed more than ${MAX_OUTPUT_BYTES / 1e6} MB in ${cwd}.`))
    }

    async function passOn(take: (piece: Buffer) => Promise<void>): Promise<void> {
      for await (const piece of child.stdout) await take(piece)
    }

    let timer = setTimeout(
      () => giveUp(new SennitError('git-failed', `git did not finish within ${timeoutMs / 1000} seconds in ${cwd}.`)),
      timeoutMs,
    )
    const cancel = () => giveUp(new SennitError('cancelled', 'Cancelled.'))
    signal?.addEventListener('abort', cancel)
    if (onOutput) taken = passOn(onOutput).catch(giveUp)
    else child.stdout.on('data', keep)
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr = (stderr + text).slice(-KEPT_ERROR_CHARACTERS)))
    child.stdin.on('error', () => child.stdin.destroy())
    if (inputFile) createReadStream(inputFile).on('error', giveUp).pipe(child.stdin)
    else child.stdin.end(input)
    child.on('error', (error) => reject(failedToStart(error, cwd)))
    child.on('exit', () => {
      clearTimeout(timer)
      if (hooks) timer = setTimeout(() => pipes.forEach((pipe) => pipe.destroy()), DRAIN_MS)
    })
    child.on('close', (code) => {
      signal?.removeEventListener('abort', cancel)
      clearTimeout(timer)
      void taken.then(() => resolve({ code: code ?? 128, stdout: Buffer.concat(stdout), stderr: stderr.trim() }))
    })
  })
}
