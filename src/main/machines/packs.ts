import { statSync } from 'node:fs'
import type { Git } from '../platform/git'

/** A smaller pack is taken apart, as `git fetch` would, so that a repository does not fill with tiny ones. */
const SMALLEST_KEPT_BYTES = 500_000
const LONGEST_MS = 6 * 3_600_000

/** Those of the commits that a repository has. */
export async function knownAmong(git: Git, repo: string, commits: string[]): Promise<string[]> {
  const found = await git(repo, ['cat-file', '--batch-check'], { input: [...commits, ''].join('\n') })
  return found.split('\n').flatMap((line) => /^(\w+) commit /.exec(line)?.[1] ?? [])
}

/** Streams a pack of all that `wants` hold and `haves` do not. Both repositories must have those. */
export async function writePack(
  git: Git,
  repo: string,
  { wants, haves }: Record<'wants' | 'haves', string[]>,
  onOutput: (piece: Buffer) => Promise<void>,
) {
  const input = [...wants, ...haves.map((commit) => `^${commit}`), ''].join('\n')
  const args = ['pack-objects', '--revs', '--thin', '--delta-base-offset', '--quiet', '--stdout']
  await git(repo, args, { input, onOutput, timeoutMs: LONGEST_MS })
}

/** Adds a pack's objects to a repository, and moves no ref. One that is not trusted must be whole and well formed. */
export async function takePack(git: Git, repo: string, inputFile: string, { isTrusted }: { isTrusted: boolean }) {
  const { size = 0 } = statSync(inputFile, { throwIfNoEntry: false }) ?? {}
  const command = size < SMALLEST_KEPT_BYTES ? ['unpack-objects', '-q'] : ['index-pack', '--stdin', '--fix-thin']
  if (size > 0) await git(repo, [...command, ...(isTrusted ? [] : ['--strict'])], { inputFile, timeoutMs: LONGEST_MS })
}
