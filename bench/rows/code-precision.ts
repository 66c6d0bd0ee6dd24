import { cpSync } from 'node:fs'
import { join, relative } from 'node:path'
import { Project, ts } from 'ts-morph'
import { projectRoot } from '../../test/sandbox'
import type { Figure } from '../figure'

const isSource = (path: string) => /^src\/.*\.tsx?$/.test(path) && !/\.test\.tsx?$/.test(path)
const pathOf = (node: ts.Node) => relative(projectRoot, node.getSourceFile().fileName)
const placeOf = (node: ts.Node) =>
  `${pathOf(node)}:${node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1}`

/** The named function, method or class that a signature belongs to. */
function namedOwner(node): ts.Node | undefined {
  if (!node?.parent) return undefined
  if (ts.isConstructorDeclaration(node)) return node.parent
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isMethodSignature(node)) return node
  const holders = [ts.isVariableDeclaration, ts.isPropertyAssignment, ts.isPropertyDeclaration, ts.isPropertySignature]
  return holders.some((is) => is(node.parent)) ? node.parent : undefined
}

function targetOf(checker: ts.TypeChecker, call, name: ts.Node): ts.Node | undefined {
  const symbol = checker.getSymbolAtLocation(name)
  const declared = (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
    ?.valueDeclaration
  const isTopLevel = declared && ts.isVariableDeclaration(declared) && ts.isSourceFile(declared.parent.parent.parent)
  if (declared && (isTopLevel || ts.isClassDeclaration(declared))) return declared
  return namedOwner(checker.getResolvedSignature(call)?.declaration)
}

/** Every call, `new` and JSX element in src, tests aside, whose target the compiler finds under a name in src. */
function compilerCalls(config: string): string[] {
  const program = new Project({ tsConfigFilePath: join(projectRoot, config) }).getProgram().compilerObject
  // Without its standard library the compiler would silently know much less.
  if (program.getGlobalDiagnostics().length > 0) throw new Error(`The compiler could not load the types of ${config}.`)
  const calls: string[] = []
  function visit(node): void {
    const callee =
      ts.isCallExpression(node) || ts.isNewExpression(node)
        ? node.expression
        : ts.isJsxOpeningLikeElement(node) && node.tagName
    const name = callee && (ts.isPropertyAccessExpression(callee) ? callee.name : callee)
    const target = name && ts.isMemberName(name) && targetOf(program.getTypeChecker(), node, name)
    if (target && isSource(pathOf(target))) calls.push(`${placeOf(name)} calls ${placeOf(target)}`)
    ts.forEachChild(node, visit)
  }
  for (const file of program.getSourceFiles()) if (isSource(pathOf(file))) visit(file)
  return calls
}

export async function measure(sennit): Promise<Figure[]> {
  const repo = sennit.repo()
  cpSync(join(projectRoot, 'src'), join(repo, 'src'), {
    recursive: true,
    filter: (path) => !/\.test\.tsx?$/.test(path),
  })
  const truth = new Set(['tsconfig.json', 'src/renderer/tsconfig.json'].flatMap(compilerCalls))
  const { calls } = await sennit.call('code.query', { find: 'callers', path: 'src', worktree: repo, limit: 100_000 })

  return [false, true].flatMap((withGuesses) => {
    const found = new Set<string>(
      calls
        .filter(({ guess }) => withGuesses || !guess)
        .map(({ path, line, callee }) => `${path}:${line} calls ${callee.path}:${callee.line}`),
    )
    const wrong = [...found].filter((call) => !truth.has(call))
    const missed = [...truth].filter((call) => !found.has(call))
    const which = withGuesses ? 'with guesses' : 'without guesses'
    const figure = (name: string, bad: number, all: number) => ({
      name: `${name}, ${which}, ${bad} of ${all}`,
      value: (100 * bad) / all,
      unit: '%',
      target: { atMost: 10 },
    })
    return [
      figure('wrong callers (100 − precision)', wrong.length, found.size),
      figure('missed callers (100 − recall)', missed.length, truth.size),
    ]
  })
}
