import type { FileDiff, Hunk } from '../../../shared/contract/changes'
import { SennitError } from '../../../shared/errors'
import type { Git } from '../../platform/git'
import type { Range } from './changes'

/** Some 100,000 lines of code. Both versions travel to the window at each change. */
const MAX_FILE_BYTES = 5_000_000

async function versionOf(git: Git, checkout: string, tree: string, path: string) {
  const entry = await git(checkout, ['--literal-pathspecs', 'ls-tree', '-l', '-z', tree, '--', path])
  const [mode, type, id = '', size] = entry.split(/\s+/)
  if (type === 'commit') return { mode, text: `Submodule at ${id}\n` }
  if (type !== 'blob') return { text: '' }
  if (Number(size) > MAX_FILE_BYTES) {
    throw new SennitError('limit', `${path} is over the ${MAX_FILE_BYTES / 1e6} MB that can be shown here.`, {
      hint: '`sennit diff` prints its changes.',
    })
  }
  const { code, stdout, stderr } = await git.run(checkout, ['cat-file', 'blob', id])
  if (code !== 0) throw new SennitError('git-failed', `${path} could not be read: ${stderr}`)
  return { mode, blob: id, text: stdout.toString() }
}

/** git gives the line before an empty range, and the first line of any other. */
function span(start = '', count = '1'): [number, number] {
  const first = Number(start) - (count === '0' ? 0 : 1)
  return [first, first + Number(count)]
}

async function hunksBetween(git: Git, checkout: string, before: string, after: string): Promise<Hunk[]> {
  const plain = ['--no-ext-diff', '--no-textconv', '--no-color', '--text', '-U0', '--inter-hunk-context=0']
  const patch = await git(checkout, ['diff', ...plain, before, after])
  return Array.from(patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g), ([, a, aCount, b, bCount]) => ({
    before: span(a, aCount),
    after: span(b, bCount),
  }))
}

export async function fileDiff(
  git: Git,
  { checkout, from, to }: Range,
  path: string,
  oldPath: string,
): Promise<FileDiff> {
  const [before, after] = await Promise.all([
    versionOf(git, checkout, from, oldPath),
    versionOf(git, checkout, to, path),
  ])
  const all = (text: string): [number, number] => [0, text.split('\n').length]
  return {
    before: before.text,
    after: after.text,
    hunks:
      before.blob && after.blob
        ? await hunksBetween(git, checkout, before.blob, after.blob)
        : [{ before: all(before.text), after: all(after.text) }],
    modeChange: before.mode && after.mode && before.mode !== after.mode ? `${before.mode} → ${after.mode}` : null,
  }
}
