import { Command, type ParseOptionsResult } from 'commander'

/** A command that knows its examples, so that `--help` and the reference page show the same ones. */
export class SennitCommand extends Command {
  readonly examples: string[] = []

  override createCommand(name?: string): SennitCommand {
    return new SennitCommand(name)
  }

  /** No option has a space in its name, so `- [x] Done` is text. */
  override parseOptions(args: string[]): ParseOptionsResult {
    const isText = (arg: string) => /^-+\s/.test(arg)
    const hidden = args.map((arg) => (isText(arg) && this.commands.length === 0 ? `\0${arg}` : arg))
    const { operands, unknown } = super.parseOptions(hidden)
    const restore = (arg: string) => arg.replace(/^\0/, '')
    for (const [key, value] of Object.entries(this.opts()))
      if (typeof value === 'string')
        this.setOptionValueWithSource(key, restore(value), this.getOptionValueSource(key) ?? 'cli')
    return { operands: operands.map(restore), unknown: unknown.map(restore) }
  }

  example(line: string): this {
    this.examples.push(line)
    return this
  }

  json(description = 'print JSON'): this {
    return this.option('--json', description)
  }
}

export interface JsonOption {
  json?: boolean
}
