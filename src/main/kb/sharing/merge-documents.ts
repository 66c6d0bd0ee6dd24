import { isDeepStrictEqual } from 'node:util'
import { mergeText } from '../../../shared/merge-text'
import { editDocument, readFrontMatter } from '../front-matter'

const shown = (value: unknown) => (value === undefined ? 'nothing' : JSON.stringify(value))

/** A list gains what either side added and loses what either removed. */
function mergeLists(base: unknown[], ours: unknown[], theirs: unknown[]): unknown[] {
  const has = (list: unknown[], item: unknown) => list.some((each) => isDeepStrictEqual(each, item))
  return [
    ...ours.filter((item) => has(theirs, item) || !has(base, item)),
    ...theirs.filter((item) => !has(ours, item) && !has(base, item)),
  ]
}

/** Field by field, then the body. Where both changed one thing, ours stands and theirs is written under it. */
export function mergeDocuments(
  baseText: string,
  ourText: string,
  theirText: string,
): { text: string; clashes: string[] } {
  const [base, ours, theirs] = [readFrontMatter(baseText), readFrontMatter(ourText), readFrontMatter(theirText)]
  const fields: Record<string, unknown> = {}
  const clashes: string[] = []
  for (const name of Object.keys({ ...base.fields, ...theirs.fields })) {
    const [was, mine, yours] = [base.fields[name], ours.fields[name], theirs.fields[name]]
    if (isDeepStrictEqual(yours, was) || isDeepStrictEqual(yours, mine)) continue
    if (isDeepStrictEqual(mine, was)) fields[name] = yours ?? null
    else if (Array.isArray(mine) && Array.isArray(yours)) fields[name] = mergeLists([was ?? []].flat(), mine, yours)
    else clashes.push(`${name} is ${shown(mine)} here and ${shown(yours)} there`)
  }
  const body = mergeText(base.body, ours.body, theirs.body)
  if (!body.clean) clashes.push('both changed the same lines of the body, which now holds both')
  const notes = clashes.map((clash) => `\n> **Clash in a pull:** ${clash}.\n`).join('')
  return { text: editDocument(ourText, fields, () => body.text + notes), clashes }
}
