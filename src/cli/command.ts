import { Command } from 'commander'

/** A command that knows its examples, so that `--help` and the reference page show the same ones. */
export class SennitCommand extends Command {
  readonly examples: string[] = []

  override createCommand(name?: string): SennitCommand {
    return new SennitCommand(name)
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
