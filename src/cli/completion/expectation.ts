import type { Argument, Command, Option } from 'commander'

export interface Candidate {
  value: string
  description?: string | null
}

/** What may come next: fixed words, or a value of the kind that a placeholder such as `<session>` names. */
export type Expectation = { candidates: Candidate[] } | { placeholder: string }

function valueOf(taker: Argument | Option | undefined): Expectation {
  if (!taker) return { candidates: [] }
  if (taker.argChoices) return { candidates: taker.argChoices.map((value) => ({ value })) }
  return { placeholder: 'flags' in taker ? (/<(.+)>/.exec(taker.flags)?.[1] ?? '') : taker.name() }
}

/** Walks the command table along the finished words, to find what the one being typed can be. */
export function expectationAfter(program: Command, finished: string[], current: string): Expectation {
  let command = program
  let operands = 0
  let awaited: Option | undefined
  let takesOptions = true
  for (const word of finished) {
    const child = command.commands.find((each) => each.name() === word)
    if (awaited) awaited = undefined
    else if (takesOptions && word.startsWith('-')) {
      takesOptions = word !== '--'
      awaited = command.options.find(({ long, short, required }) => required && (word === long || word === short))
    } else if (child) command = child
    else operands++
  }
  if (awaited) return valueOf(awaited)
  const help = command.createHelp()
  if (takesOptions && current.startsWith('-')) {
    const options = help.visibleOptions(command)
    return { candidates: options.flatMap(({ long, description }) => (long ? { value: long, description } : [])) }
  }
  if (command.commands.length > 0) {
    const children = help.visibleCommands(command)
    return {
      candidates: children.map((child) => ({ value: child.name(), description: help.subcommandDescription(child) })),
    }
  }
  const { registeredArguments } = command
  return valueOf(registeredArguments[operands] ?? registeredArguments.find(({ variadic }) => variadic))
}
