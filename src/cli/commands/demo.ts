import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { report, tell } from '../output'

async function demo(options: JsonOption & { remove?: boolean }): Promise<void> {
  if (options.remove) return report(options, await call('demo.remove', {}), () => tell('The demo is removed.'))
  const project = await call('demo.start', {})
  report(options, project, () => {
    tell(`The demo's scripted agents are in the project ${project.name} (${project.path}).`)
    tell('Watch them with `sennit open` or `sennit list`.')
  })
}

async function demoAgent(prompt: string | undefined): Promise<void> {
  const { runScriptedAgent } = await import('../../main/demo/scripted-agent')
  await runScriptedAgent(prompt)
}

export function register(program: SennitCommand): void {
  program
    .command('demo')
    .description('Start scripted agents in a throw-away repository; no API key is needed')
    .option('--remove', "remove the demo's sessions, repository and agent for good")
    .json("print the demo's project as JSON")
    .example('sennit demo && sennit open')
    .example('sennit demo --remove')
    .action(demo)

  program
    .command('demo-agent', { hidden: true })
    .description('The program behind the scripted-demo agent')
    .argument('[prompt]')
    .example('sennit demo-agent "Add discount codes to the cart."')
    .action(demoAgent)
}
