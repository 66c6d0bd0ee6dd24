import { memberOf } from '../facts'
import type { Later, Reader } from '../reader'
import type { Syntax } from '../syntax'
import { unquoted } from './script-values'

/** Methods of arrays whose callback is given each element. */
const VISITS = /^(map|flatMap|forEach|filter|find|findLast|findIndex|some|every)$/

export function bindPattern(scope: Syntax, pattern: Syntax | undefined, later: Later, file: Reader): void {
  if (!pattern) return
  const { type, children, text } = pattern
  if (type === 'identifier') file.bind(scope, text, later)
  else if (type === 'shorthand_property_identifier_pattern') file.bind(scope, text, () => memberOf(later(), text))
  else if (type === 'pair_pattern') {
    bindPattern(scope, pattern.get('value'), () => memberOf(later(), unquoted(pattern.get('key'))), file)
  } else if (type === 'array_pattern')
    for (const child of children) bindPattern(scope, child, () => ['element', later()], file)
  else if (type === 'object_pattern') for (const child of children) bindPattern(scope, child, later, file)
  else if (type.endsWith('_pattern')) bindPattern(scope, children[0], later, file)
}

export function bindParameters(node: Syntax, file: Reader): void {
  const callee = node.parent?.type === 'arguments' ? node.parent.parent?.get('function') : undefined
  const visits = VISITS.test(callee?.get('property')?.text ?? '')
  for (const [index, parameter] of (node.get('parameters')?.children ?? node.all('parameter')).entries()) {
    const [pattern, known] = [parameter.get('pattern') ?? parameter, parameter.get('type') ?? parameter.get('value')]
    const isElement = visits && index === 0 && !known
    const later: Later = () => (isElement ? ['element', file.value(callee?.get('object'))] : file.value(known))
    bindPattern(node, pattern, later, file)
    if (/^(private|public|protected|readonly)\s/.test(parameter.text)) file.addMember(node.parent, pattern.text, later)
  }
}
