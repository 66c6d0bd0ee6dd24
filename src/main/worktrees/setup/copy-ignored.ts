import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs'
import { lstat, lutimes } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { SennitError } from '../../../shared/errors'
import { nulSeparated, onDisk } from '../../platform/file-names'
import { fieldsOf, type Git } from '../../platform/git'
import { copyPaths } from '../copy-tree'

const entryAt = (path: string | Buffer) => lstatSync(path, { throwIfNoEntry: false })

/** What `copy` and the first `.worktreeinclude` in `folders` select, as options of `git ls-files`. */
export function copyRules(patterns: string[], folders: string[]): string[] {
  const outside = patterns.find((pattern) => /(^|\/)\.\.(\/|$)|^~\//.test(pattern))
  if (outside) {
    throw new SennitError('bad-config', `copy names "${outside}", which is outside the repository.`, {
      hint: 'Copy or link it in `setup` instead.',
    })
  }
  const file = folders.map((folder) => join(folder, '.worktreeinclude')).find((path) => existsSync(path))
  const rules = patterns.map((pattern) => `--exclude=${pattern.replace(/^\.\//, '/')}`)
  return file ? [...rules, `--exclude-from=${file}`] : rules
}

async function ignoredIn(git: Git, checkout: string, files: string[]): Promise<string[]> {
  const input = nulSeparated(files)
  const { code, stdout, stderr } = await git.run(checkout, ['check-ignore', '--no-index', '--stdin', '-z'], { input })
  if (code > 1) throw new SennitError('git-failed', `git check-ignore failed in ${checkout}: ${stderr}`)
  return fieldsOf(stdout)
}

function ignoresItsFolder(checkout: string, file: string): boolean {
  if (!file.endsWith('/.gitignore') || !entryAt(onDisk(checkout, file))?.isFile()) return false
  return /^\*\r?$/m.test(readFileSync(onDisk(checkout, file), 'utf8'))
}

/** The files of a checkout that these rules select, and that it ignores. */
export async function selectedIgnored(git: Git, checkout: string, rules: string[]): Promise<string[]> {
  if (rules.length === 0) return []
  const selected = await git.fields(checkout, ['ls-files', '-z', '--others', '--ignored', ...rules])
  // With `./` in front, git cannot take a name that starts with a colon for an instruction.
  return ignoredIn(
    git,
    checkout,
    selected.map((file) => `./${file}`),
  )
}

/** Copies the selected files that both checkouts ignore. It replaces nothing, and writes through no link. */
export async function copyIgnored(
  git: Git,
  { source, path, rules }: { source: string; path: string; rules: string[] },
  signal: AbortSignal,
): Promise<void> {
  if (rules.length === 0) return
  const openFolders = new Map([['.', true]])
  function isOpen(folder: string): boolean {
    const open =
      openFolders.get(folder) ?? (isOpen(dirname(folder)) && (entryAt(onDisk(path, folder))?.isDirectory() ?? true))
    openFolders.set(folder, open)
    return open
  }
  const selected = await selectedIgnored(git, source, rules)
  const ignored = selected.filter((file) => isOpen(dirname(file)) && !entryAt(onDisk(path, file)))
  // A folder such as `.venv` or husky's is ignored only by a file inside it, which therefore has to come first.
  const first = ignored.filter((file) => ignoresItsFolder(source, file))
  const leftOut = await copyPaths(source, path, first, { signal })
  const rest = ignored.filter((file) => !first.includes(file))
  const files = await ignoredIn(git, path, rest)
  leftOut.push(...(await copyPaths(source, path, files, { signal })))
  // Zero where the file system does not record it.
  const { birthtimeMs } = statSync(path)
  const latest = new Date(birthtimeMs - 1000)
  for (const file of birthtimeMs > 0 ? files : []) {
    const target = onDisk(path, file)
    const copy = await lstat(target).catch(() => undefined)
    // A spare was checked out long ago, and what was built elsewhere since must not pass for built from it.
    if (copy && copy.mtimeMs >= birthtimeMs) await lutimes(target, latest, latest)
  }
  const unreadable = leftOut.find(({ why }) => why === 'unreadable')
  if (unreadable) throw new SennitError('forbidden', `${join(source, unreadable.path)} may not be read.`)
}
