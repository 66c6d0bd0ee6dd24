import { getStaticTOMLValue, type AST } from 'toml-eslint-parser'

export type KeyPath = (string | number)[]
type Container = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable

export interface Located {
  path: KeyPath
  node: Container | AST.TOMLKeyValue
}

/** `Default-Agent` is `default_agent`. */
export function plainKey(key: PropertyKey): string {
  return String(key).toLowerCase().replaceAll('-', '_')
}

export function startsWith(path: readonly PropertyKey[], prefix: readonly PropertyKey[]): boolean {
  return prefix.length <= path.length && prefix.every((key, index) => plainKey(key) === plainKey(path[index] ?? ''))
}

function* inValue(node: AST.TOMLContentNode, path: KeyPath): Generator<Located> {
  if (node.type === 'TOMLInlineTable') yield* inContainer(node, path)
  if (node.type === 'TOMLArray')
    for (const [index, item] of node.elements.entries()) yield* inValue(item, [...path, index])
}

function* inContainer(container: Container, path: KeyPath): Generator<Located> {
  yield { path, node: container }
  for (const node of container.body) {
    if (node.type === 'TOMLTable') yield* inContainer(node, node.resolvedKey)
    else {
      const keyPath = [...path, ...getStaticTOMLValue(node.key)]
      yield { path: keyPath, node }
      yield* inValue(node.value, keyPath)
    }
  }
}

/** Every table and key of a document with its full path, in the order written. */
export function locateAll(document: AST.TOMLProgram): Located[] {
  return [...inContainer(document.body[0], [])]
}
