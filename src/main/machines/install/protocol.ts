import { homedir } from 'node:os'
import { join } from 'node:path'

/** A login may print anything, so each line that is meant for the hub begins with this. */
export const SAYS = 'sennit-says '

/** What a machine tells its hub as the link starts. After `needs`, the hub sends one line: the runtime, gzipped. */
export type Said =
  | { needs: { platform: string; arch: string } }
  | { ready: { socket: string; node: string; warnings: string[] } }
  | { failure: string; hint?: string }

/** By path, each file's content in base64. */
export type Runtime = Record<string, string>

export const say = (said: Said) => void process.stdout.write(`\n${SAYS}${JSON.stringify(said)}\n`)

/** Holds a folder for each build that a hub has installed. */
export const runtimesOfHubs = () => join(homedir(), '.sennit/from-hub')
