import { isUtf8 } from 'node:buffer'
import { readFile, stat } from 'node:fs/promises'
import type { FileDiff, Hunk, ImageDiff } from '../../../shared/contract/changes'
import { SennitError } from '../../../shared/errors'
import { imageTypeOf } from '../../../shared/images'
import { onDisk } from '../../platform/file-names'
import type { Git } from '../../platform/git'
import { fileVersion, type Range } from '../../worktrees/changed-files'

/** This is some 100,000 lines of code. There is a limit because both versions are sent to the window at each change. */
const MAX_FILE_BYTES = 5_000_000

/** The mode and object of a path on each side. They come from a listing, since an argument cannot hold every name. */
async function entriesOf({ git, checkout, prefix, from, to }: Range, path: string, oldPath: string) {
  const fields = await git.fields(checkout, ['diff-tree', '-r', '-z', '--ignore-submodules=none', from, to])
  function entryOf(wanted: string, side: 0 | 1) {
    const at = fields.findIndex((field, index) => index % 2 === 1 && prefix + field === wanted)
    const words = fields[at - 1]?.slice(1).split(' ') ?? []
    return { mode: words[side], id: words[side + 2] ?? '' }
  }
  return [entryOf(oldPath, 0), entryOf(path, 1)] as const
}

/** Any bytes can be read as Latin-1, so a file in an older encoding still shows which of its lines differ. */
export const textOf = (bytes: Buffer) => bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1')

type Entry = { mode?: string; id: string }

async function bytesOf({ git, checkout }: Range, path: string, id: string): Promise<Buffer> {
  if (Number(await git(checkout, ['cat-file', '-s', id])) > MAX_FILE_BYTES) {
    throw new SennitError('limit', `${path} is over the ${MAX_FILE_BYTES / 1e6} MB that can be shown here.`, {
      hint: '`sennit diff` prints its changes.',
    })
  }
  const { code, stdout, stderr } = await git.run(checkout, ['cat-file', 'blob', id])
  if (code !== 0) throw new SennitError('git-failed', `${path} could not be read: ${stderr}`)
  return stdout
}

async function versionOf(range: Range, path: string, { mode, id }: Entry) {
  if (!Number(mode)) return { text: '' }
  if (mode === '160000') return { mode, text: `Submodule at ${id}\n` }
  return { mode, blob: id, text: textOf(await bytesOf(range, path, id)) }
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

export async function fileDiff(range: Range, path: string, oldPath: string): Promise<FileDiff> {
  const { git, checkout } = range
  const [old, current] = await entriesOf(range, path, oldPath)
  const [before, after] = await Promise.all([versionOf(range, oldPath, old), versionOf(range, path, current)])
  const all = (text: string): [number, number] => [0, text.split('\n').length]
  return {
    before: before.text,
    after: after.text,
    version: fileVersion(old.id, current.id),
    hunks:
      before.blob && after.blob
        ? await hunksBetween(git, checkout, before.blob, after.blob)
        : [{ before: all(before.text), after: all(after.text) }],
    modeChange: before.mode && after.mode && before.mode !== after.mode ? `${before.mode} → ${after.mode}` : null,
  }
}

export async function imageDiff(range: Range, path: string, oldPath: string): Promise<ImageDiff> {
  const [old, current] = await entriesOf(range, path, oldPath)
  async function addressOf(name: string, { mode, id }: Entry): Promise<string | null> {
    if (!Number(mode)) return null
    return `data:${imageTypeOf(name) ?? ''};base64,${(await bytesOf(range, name, id)).toString('base64')}`
  }
  const [before, after] = await Promise.all([addressOf(oldPath, old), addressOf(path, current)])
  return { before, after }
}

export async function presentText(checkout: string, path: string): Promise<string | null> {
  const file = onDisk(checkout, path)
  const stats = path.split('/').includes('..') ? null : await stat(file).catch(() => null)
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? textOf(await readFile(file)) : null
}

/** The arguments with which a range's git prints its patch. */
export function patchArguments({ prefix, from, to }: Range, ...options: string[]): string[] {
  // The lines that describe a rename take no prefix.
  const names = prefix ? [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`] : ['-M']
  return ['-c', 'core.quotePath=false', 'diff-tree', '-p', '--ignore-submodules=none', ...names, ...options, from, to]
}
