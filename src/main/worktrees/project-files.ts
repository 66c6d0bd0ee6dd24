import { statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { searchText } from '../../shared/search-text'
import type { Git } from '../platform/git'

const MOST_OFFERED = 8
const MOST_PACKAGES = 500
const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'Cargo.toml',
  'go.mod',
  'pom.xml',
  'build.gradle*',
  'composer.json',
  'mix.exs',
  '*.csproj',
]

/** The tracked files under a folder whose paths hold the query. A match in the file's own name comes first. */
export async function filesMatching(git: Git, folder: string, query: string): Promise<string[]> {
  const wanted = searchText(query)
  function rankOf(path: string): number {
    const name = basename(path)
    return name.startsWith(wanted) || path.startsWith(wanted) ? 0 : name.includes(wanted) ? 1 : 2
  }
  const paths = statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? await git.fields(folder, ['ls-files', '-z'])
    : []
  return paths
    .flatMap((path) => {
      const plain = searchText(path)
      return plain.includes(wanted) ? { path, rank: rankOf(plain) } : []
    })
    .toSorted((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, MOST_OFFERED)
    .map(({ path }) => path)
}

export async function packagesIn(git: Git, checkout: string): Promise<string[]> {
  const manifests = await git.fields(checkout, ['ls-files', '-z', '--', ...MANIFESTS.map((name) => join('*', name))])
  return [...new Set(manifests.map(dirname))].slice(0, MOST_PACKAGES)
}
