import { FOREIGN, memberOf, type Value } from '../facts'
import { each, inner, named, via, type Language } from '../language'
import type { Reader } from '../reader'
import type { Syntax } from '../syntax'

const TYPES = ['class_declaration', 'interface_declaration', 'enum_declaration', 'record_declaration']
const BASES = ['superclass', 'super_interfaces', 'extends_interfaces']

/** By convention the package is what comes before the first capital. */
function qualified(path: string): Value {
  const parts = path.split('.')
  const split = parts.findIndex((part) => /^[A-Z]/.test(part))
  const names = split < 0 ? [] : parts.splice(split)
  return names.reduce<Value>(memberOf, ['module', parts.join('/')])
}

/** A bare method name is looked for in each enclosing type, then among static imports. */
function methodOf(node: Syntax, file: Reader): Value {
  const name = node.get('name')?.text ?? ''
  if (node.get('object')) return memberOf(file.value(node.get('object')), name)
  const owners: Value[] = []
  for (let type = node.within(TYPES); type; type = type.within(TYPES)) owners.push(file.value(type))
  return memberOf(['all', [...owners, ['object', [[name, file.lookUp(file.root.children[0] ?? node, name)]]]]], name)
}

function variable(node: Syntax, type: Syntax | undefined, file: Reader): void {
  const [name, later] = [
    node.get('name')?.text ?? '',
    () => file.value(type?.text === 'var' ? node.get('value') : type),
  ]
  const scope = node.type === 'enhanced_for_statement' ? node : file.scopeOf(node)
  file.bind(scope, name, later)
  if (TYPES.includes(scope.type)) file.addMember(scope, `.${name}`, later)
}

export const java: Language = {
  name: 'java',
  scopes: [...TYPES, 'method_declaration', 'constructor_declaration', 'lambda_expression', 'block', 'for_statement'],
  declarations: {
    package_declaration: (node, file) => (file.facts.package = node.children.at(-1)?.text ?? null),
    import_declaration(node, file) {
      const path = node.children[0]?.text ?? ''
      if (node.child('asterisk')) file.wildcard(() => qualified(path))
      else file.bind(file.root, path.replace(/.*\./, ''), () => qualified(path))
    },
    ...each(TYPES.join(' '), (node, file) => {
      const [name, bases] = [node.get('name')?.text ?? '', node.children.filter(({ type }) => BASES.includes(type))]
      const shape = (): Value => ['all', [file.membersOf(node), ...bases.map(file.value)]]
      const symbol = file.define(node, name, node.type.replace('_declaration', ''), { shape })
      file.bind(file.scopeOf(node), name, () => symbol)
      for (const key of [name, `.${name}`]) file.addMember(node.within(TYPES), key, () => symbol)
    }),
    method_declaration(node, file) {
      const name = node.get('name')?.text ?? ''
      const symbol = file.define(node, name, 'method', { returns: () => file.value(node.get('type')) })
      file.addMember(node.within([...TYPES, 'object_creation_expression']), name, () => symbol)
    },
    variable_declarator: (node, file) => variable(node, node.parent?.get('type'), file),
    ...each('formal_parameter enhanced_for_statement resource', (node, file) => variable(node, node.get('type'), file)),
    lambda_expression(node, file) {
      const given = node.get('parameters')
      for (const { text } of given?.type === 'identifier' ? [given] : (given?.children ?? []))
        file.bind(node, text, () => null)
    },
    method_invocation: (node, file) => file.call(node.get('name'), () => methodOf(node, file)),
    object_creation_expression: (node, file) =>
      file.call(node.get('type')?.child('type_identifier') ?? node.get('type'), () => file.value(node)),
  },
  values: {
    ...each('identifier type_identifier', named),
    ...each('parenthesized_expression generic_type superclass super_interfaces extends_interfaces', inner),
    ...each('object_creation_expression cast_expression', via('type')),
    type_list: (node, file) => ['all', node.children.map(file.value)],
    string_literal: () => FOREIGN,
    // A field may share its name with a method, so fields are kept under a dot.
    field_access: (node, file) => memberOf(file.value(node.get('object')), `.${node.get('field')?.text}`),
    scoped_type_identifier: (node, file) =>
      /^[a-z]/.test(node.text) ? qualified(node.text) : memberOf(inner(node, file), node.children.at(-1)?.text ?? ''),
    method_invocation: (node, file) => ['result', methodOf(node, file)],
    this: (node, file) => file.value(node.within(TYPES)),
    super: (node, file) => file.value(node.within(TYPES)?.child('superclass')),
  },
  moduleOf: (_path, facts) => facts.package?.replaceAll('.', '/') ?? '.',
  locate: (specifier) => [specifier],
}
