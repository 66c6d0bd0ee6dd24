import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { InvalidArgumentError } from 'commander'
import { expandHome } from '../main/platform/paths'

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
/** Node fires a longer timer at once. */
const MAX_TIMER_DAYS = 24

/** In milliseconds. A bare number is seconds. */
export function duration(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)([a-z]+)?$/.exec(text.toLowerCase()) ?? []
  const ms = Number(amount) * Number(UNIT_MS[unit])
  if (Number.isNaN(ms)) throw new InvalidArgumentError('A duration reads 90s, 15m, 2h or 7d.')
  return Math.round(ms)
}

/** A duration that a timer can count down. */
export function timeLimit(text: string): number {
  const ms = duration(text)
  if (ms > duration(`${MAX_TIMER_DAYS}d`)) throw new InvalidArgumentError(`The limit is ${MAX_TIMER_DAYS}d.`)
  return ms
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text)
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`)
  }
}

export function pattern(text: string): RegExp {
  try {
    return new RegExp(text, 'm')
  } catch (error) {
    throw new InvalidArgumentError(`${error instanceof Error ? error.message : 'It is not a regular expression'}.`)
  }
}

/** The engine has no current folder, so a path is made absolute here. Any other word is a project's name. */
export function repo(text: string): string {
  if (text === '') throw new InvalidArgumentError("Give a path or a project's name.")
  const path = resolve(expandHome(text))
  return text.includes('/') || statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : text
}

/** Inside a session the engine knows the repository, wherever the agent has wandered. */
export function currentRepo(): string | undefined {
  return process.env.SENNIT_TOKEN ? undefined : process.cwd()
}

/**
 * A branch can hold a `/`, and a session can share its name with a folder such as `docs`. So a path is what starts
 * like one, or leads to the top of a worktree.
 */
export function worktree(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give a path, a branch or a session.')
  const path = resolve(expandHome(text))
  return /^[./~]/.test(text) || existsSync(`${path}/.git`) ? path : text
}
