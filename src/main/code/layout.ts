import { basename, dirname, join, relative } from 'node:path'
import { createPathsMatcher, getTsconfig } from 'get-tsconfig'
import { readTextFile } from '../platform/text-file'
import type { Layout } from './language'

/** Reads each setting when first asked, so it lasts for one query. */
export function layoutOf(root: string, paths: string[]): Layout {
  const matchers = new Map<string, ReturnType<typeof createPathsMatcher>>()
  const configs = new Map<string, unknown>()
  let goModules: ReturnType<Layout['goModules']> | undefined

  function matcherFor(folder: string) {
    try {
      const config = getTsconfig(folder, 'tsconfig.json', configs) ?? getTsconfig(folder, 'jsconfig.json', configs)
      return config && createPathsMatcher(config)
    } catch {
      // A half-written config, or one that extends a package not installed here, maps nothing.
      return null
    }
  }

  return {
    mapped(specifier, from) {
      const folder = join(root, dirname(from))
      if (!matchers.has(folder)) matchers.set(folder, matcherFor(folder))
      return (matchers.get(folder)?.(specifier) ?? []).map((path) => relative(root, path))
    },
    goModules: () =>
      (goModules ??= paths
        .filter((path) => basename(path) === 'go.mod')
        .flatMap((path) => {
          const name = /^module\s+"?([^\s"]+)/m.exec(readTextFile(join(root, path)) ?? '')?.[1]
          return name ? [{ name, folder: dirname(path) }] : []
        })),
  }
}
