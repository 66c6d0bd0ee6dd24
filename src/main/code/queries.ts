import type { CodeCall, CodeQuery, CodeSymbol } from '../../shared/contract/code'
import { isInside } from '../platform/inside'
import { append, type Codebase, type Found, type SourceFile } from './codebase'
import type { Call } from './facts'
import { createResolver } from './resolver'

export function describe({ file, definition: { name, kind, container, line, endLine, signature } }: Found): CodeSymbol {
  return { path: file.path, name, kind, container, line, endLine, signature }
}

/** `name`, `path::name` or `path::kind::name`, where the name may be `Type.method`. No reference means every symbol. */
export function find(code: Codebase, { symbol, path }: Pick<CodeQuery, 'symbol' | 'path'>): Found[] {
  const parts = symbol?.trim().split('::') ?? []
  const place = /[./]/.test(parts[0] ?? '') && parts.length > 1 ? parts.shift() : undefined
  const [name, qualifier] = parts.flatMap((part) => part.split('.')).toReversed()
  const all =
    name === undefined
      ? code.files.flatMap((file) => file.facts.definitions.map((definition) => ({ file, definition })))
      : code.named(name)
  const folders = [place, path].map((each) => each?.replace(/^\.(\/|$)|\/$/g, ''))
  return all.filter(
    ({ file, definition: { kind, container } }) =>
      folders.every((folder) => !folder || isInside(file.path, folder)) &&
      (!qualifier || qualifier === container || qualifier === kind || (qualifier === 'function' && kind === 'method')),
  )
}

function callOf(file: SourceFile, call: Call, target: Found, guess: boolean): CodeCall {
  const caller = file.facts.definitions[call.from ?? -1]?.name ?? '(top level)'
  return { path: file.path, line: call.line, caller, callee: describe(target), guess }
}

const sureFirst = (calls: CodeCall[]) => calls.toSorted((a, b) => Number(a.guess) - Number(b.guess))

export function callersOf(code: Codebase, symbols: Found[]): CodeCall[] {
  const aliases = new Map<string, string[]>()
  for (const { facts } of code.files) for (const [alias, original] of facts.aliases) append(aliases, original, alias)
  const names = new Set(symbols.map(({ definition }) => definition.name))
  for (const name of names) for (const alias of aliases.get(name) ?? []) names.add(alias)
  const wanted = new Set(symbols.map(({ definition }) => definition))
  const resolve = createResolver(code)
  const calls: CodeCall[] = []
  for (const file of code.files) {
    for (const call of file.facts.calls) {
      if (!names.has(call.name)) continue
      const { targets, guess } = resolve(file, call)
      for (const target of targets) if (wanted.has(target.definition)) calls.push(callOf(file, call, target, guess))
    }
  }
  return sureFirst(calls)
}

/** Calls in the functions nested in a symbol count as its own. */
export function calleesOf(code: Codebase, symbols: Found[]): CodeCall[] {
  const resolve = createResolver(code)
  const wanted = new Set(symbols.map(({ definition }) => definition))
  function isWanted(file: SourceFile, index: number | null): boolean {
    const definition = file.facts.definitions[index ?? -1]
    return definition !== undefined && (wanted.has(definition) || isWanted(file, definition.parent))
  }
  const calls = [...new Set(symbols.map(({ file }) => file))].flatMap((file) =>
    file.facts.calls
      .filter(({ from }) => isWanted(file, from))
      .flatMap((call) => {
        const { targets, guess } = resolve(file, call)
        return targets.map((target) => callOf(file, call, target, guess))
      }),
  )
  return sureFirst(calls)
}
