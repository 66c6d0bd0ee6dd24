import { posix } from 'node:path'
import type { Definition, Facts } from './facts'
import type { Language, Layout } from './language'

export interface SourceFile {
  path: string
  language: Language
  facts: Facts
}

export interface Found {
  file: SourceFile
  definition: Definition
}

export function append<Key, Item>(map: Map<Key, Item[]>, key: Key, item: Item): void {
  const items = map.get(key)
  if (items) items.push(item)
  else map.set(key, [item])
}

export type Codebase = ReturnType<typeof codebaseOf>

/** One checkout's files at one moment, by module and by the names they define. */
export function codebaseOf(files: SourceFile[], layout: Layout) {
  const modules = new Map<string, SourceFile[]>()
  const named = new Map<string, Found[]>()
  for (const file of files) {
    const { language, path, facts } = file
    const key = language.moduleOf(path, facts)
    append(modules, `${language.name}:${key}`, file)
    // A package can be a folder with no file of its own.
    for (let above = posix.dirname(key); !modules.has(`${language.name}:${above}`); above = posix.dirname(above)) {
      modules.set(`${language.name}:${above}`, [])
    }
    for (const definition of facts.definitions) append(named, definition.name, { file, definition })
  }
  return {
    files,
    layout,
    filesOf: (language: Language, key: string) => modules.get(`${language.name}:${key}`),
    named: (name: string) => named.get(name) ?? [],
  }
}
