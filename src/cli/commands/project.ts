import { resolve } from 'node:path'
import { expandHome } from '../../main/platform/paths'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { repo } from '../option-values'
import { report, tell } from '../output'
import { printTable } from '../table'

async function add(path: string, options: JsonOption): Promise<void> {
  const project = await call('project.add', { path: resolve(expandHome(path)) })
  report(options, project, () => tell(`Added ${project.name} (${project.path}).`))
}

async function list(options: JsonOption): Promise<void> {
  const projects = await call('project.list', {})
  report(options, projects, () => {
    if (projects.length === 0) tell('No projects. Add one: `sennit project add PATH`.')
    else printTable(projects, { NAME: ({ name }) => name, PATH: ({ path }) => path })
  })
}

async function remove(pathOrName: string, options: JsonOption): Promise<void> {
  const project = await call('project.remove', { repo: pathOrName })
  report(options, project, () => tell(`Removed ${project.name}. Its files are still in ${project.path}.`))
}

export function register(program: SennitCommand): void {
  const project = program
    .command('project')
    .description('Add, list and remove repositories')
    .example('sennit project add ~/Code/api')

  project
    .command('add')
    .description('Add the git repository that holds a folder')
    .argument('[path]', 'a folder in the repository', '.')
    .json('print the project as JSON')
    .example('sennit project add ~/Code/api')
    .action(add)

  project.command('list').description('List projects').json().example('sennit project list --json').action(list)

  project
    .command('remove')
    .description('Forget a project that has no sessions; its files stay')
    .argument('<repo>', "a path or a project's name", repo)
    .json('print the project as JSON')
    .example('sennit project remove api')
    .action(remove)
}
