import { Argument } from 'commander'
import type { SennitCommand } from '../command'
import { candidatesFor } from '../completion/candidates'
import { SCRIPTS } from '../completion/scripts'
import { print } from '../output'

export function register(program: SennitCommand, build: (name?: string) => Promise<SennitCommand>): void {
  program
    .command('completion')
    .description("Print the script that completes commands, options and sessions' names in a shell")
    .addArgument(new Argument('<shell>', 'which shell').choices(Object.keys(SCRIPTS)))
    .example('eval "$(sennit completion bash)"    # in ~/.bashrc')
    .example('eval "$(sennit completion zsh)"     # in ~/.zshrc, after compinit')
    .example('sennit completion fish > ~/.config/fish/completions/sennit.fish')
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]))

  program
    .command('complete', { hidden: true })
    .description('Print what the last of these words could become, for the completion scripts')
    .argument('[words...]')
    .example('sennit complete -- attach au')
    .action(async (words: string[]) => {
      const candidates = await candidatesFor(await build(words.length > 1 ? words[0] : undefined), words)
      for (const { value, description } of candidates) print(description ? `${value}\t${description}` : value)
    })
}
