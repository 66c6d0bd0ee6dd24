import { existsSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { InvalidArgumentError } from 'commander'
import { expandHome } from '../main/platform/paths'
import { durationMs } from '../shared/duration'
import { placeOfRepo } from '../shared/machine'

/** Node fires a longer timer at once. */
const MAX_TIMER_DAYS = 24
/** A hundred years, which a date can still be counted back by. */
const MAX_DAYS = 36_500

/** In milliseconds. A bare number is seconds. */
function durationUpTo(mostDays: number, text: string): number {
  const ms = durationMs(/^[\d.]+$/.test(text) ? `${text}s` : text)
  if (Number.isNaN(ms)) throw new InvalidArgumentError('A duration reads 90s, 15m, 1h30m or 7d.')
  if (ms > durationMs(`${mostDays}d`)) throw new InvalidArgumentError(`The limit is ${mostDays}d.`)
  return ms
}

export const duration = (text: string) => durationUpTo(MAX_DAYS, text)

/** A duration that a timer can count down. */
export const timeLimit = (text: string) => durationUpTo(MAX_TIMER_DAYS, text)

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
  if (placeOfRepo(text)) return text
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

/** For an option that may be given several times. */
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value]
