import { join } from 'node:path'
import { Language, Parser, type TreeCursor } from 'web-tree-sitter'

/** A named node, copied out of WebAssembly once because each look at the original crosses that border. */
export class Syntax {
  readonly children: Syntax[] = []
  readonly type: string
  readonly field: string | null
  readonly start: number
  readonly end: number
  readonly parent: Syntax | undefined
  readonly source: string

  constructor(cursor: TreeCursor, source: string, parent?: Syntax) {
    this.type = cursor.nodeType
    this.field = cursor.currentFieldName
    this.start = cursor.startIndex
    this.end = cursor.endIndex
    this.parent = parent
    this.source = source
  }

  get text(): string {
    return this.source.slice(this.start, this.end)
  }

  get(field: string): Syntax | undefined {
    return this.children.find((child) => child.field === field)
  }

  all(field: string): Syntax[] {
    return this.children.filter((child) => child.field === field)
  }

  child(type: string): Syntax | undefined {
    return this.children.find((child) => child.type === type)
  }

  /** The nearest ancestor of one of these types. */
  within(types: readonly string[]): Syntax | undefined {
    let node = this.parent
    while (node && !types.includes(node.type)) node = node.parent
    return node
  }
}

/** Only generated code nests deeper, and following it would overflow the stack. */
const MAX_DEPTH = 400

function copyChildren(cursor: TreeCursor, parent: Syntax, depth: number): Syntax {
  if (depth > MAX_DEPTH || !cursor.gotoFirstChild()) return parent
  do {
    if (!cursor.nodeIsNamed) continue
    const node = new Syntax(cursor, parent.source, parent)
    if (node.type.endsWith('comment')) continue
    parent.children.push(
      node.type.endsWith('identifier') && !isPath(node) ? node : copyChildren(cursor, node, depth + 1),
    )
  } while (cursor.gotoNextSibling())
  cursor.gotoParent()
  return parent
}

const isPath = ({ type }: Syntax) => type.startsWith('scoped') || type.startsWith('nested')

/** `folder` holds the WebAssembly of tree-sitter and its grammars. A grammar loads when first needed. */
export async function createSyntaxReader(folder: string) {
  await Parser.init({ locateFile: (file: string) => join(folder, file) })
  const parsers = new Map<string, Parser>()

  return async (grammar: string, source: string): Promise<Syntax> => {
    const parser =
      parsers.get(grammar) ?? new Parser().setLanguage(await Language.load(join(folder, `tree-sitter-${grammar}.wasm`)))
    parsers.set(grammar, parser)
    const tree = parser.parse(source)
    if (!tree) throw new Error(`The ${grammar} grammar did not load.`)
    const cursor = tree.walk()
    try {
      return copyChildren(cursor, new Syntax(cursor, source), 0)
    } finally {
      cursor.delete()
      tree.delete()
    }
  }
}
