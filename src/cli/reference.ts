import type { Command } from 'commander'
import { SennitCommand } from './command'

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name()
}

function row(term: string, meaning: string): string {
  return `| \`${term}\` | ${meaning.replace(/[|*<]/g, '\\$&')} |`
}

/** The commands that do something, in the order of `--help`. Hidden ones are left out. */
function runnable(parent: Command): Command[] {
  const visible = parent.createHelp().visibleCommands(parent)
  const children = parent.commands.filter((child) => visible.includes(child))
  return children.length > 0 ? children.flatMap(runnable) : [parent]
}

function section(command: Command): string {
  const help = command.createHelp()
  const rows = [
    ...help.visibleArguments(command).map((argument) => row(argument.name(), help.argumentDescription(argument))),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => row(option.flags, help.optionDescription(option))),
  ]
  return [
    `## ${pathOf(command)}`,
    `${command.description().replace(/\.$/, '')}.`,
    `\`${help.commandUsage(command)}\``,
    rows.length > 0 && ['| Argument or option | Meaning |', '|---|---|', ...rows].join('\n'),
    command instanceof SennitCommand && ['```sh', ...command.examples, '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** The text of docs/cli-reference.md. */
export function referencePage(program: Command): string {
  const introduction =
    '# Command reference\n\n' +
    '[The command line](cli.md) explains what all commands share. `npm run docs` writes this page from the commands.'
  return `${[introduction, ...runnable(program).map(section)].join('\n\n')}\n`
}
