import { resolve } from 'node:path'
import { expandHome } from '../../main/platform/paths'
import { SennitError } from '../../shared/errors'
import { LOCAL, placeOfRepo } from '../../shared/machine'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { repo, worktree } from '../option-values'
import { report, tell } from '../output'
import { offerProposal } from '../proposal'
import { printTable } from '../table'
import { offerTrust } from '../trust'

async function add(given: string, options: JsonOption & { on?: string }): Promise<void> {
  const isHere = !placeOfRepo(given) && (options.on ?? LOCAL) === LOCAL
  const onMachine = options.on && `${options.on}:${/^[/~]/.test(given) ? '' : '~/'}${given}`
  const project = await call('project.add', { path: isHere ? resolve(expandHome(given)) : (onMachine ?? given) })
  report(options, project, () => tell(`Added ${project.name} (${project.path}).`))
  // An agent may add a project that is known already, and has no say in its commands.
  if (!options.json && !process.env.SENNIT_TOKEN) await offerProposal(project.path)
}

async function propose(named: string | undefined, options: JsonOption & { accept?: boolean }): Promise<void> {
  const proposal = await offerProposal(named ?? process.cwd(), options)
  report(options, proposal, () => proposal ?? tell('It has commands already, or its files suggest none.'))
}

async function list(options: JsonOption): Promise<void> {
  const projects = await call('project.list', {})
  report(options, projects, () => {
    if (projects.length === 0) tell('No projects. Add one: `sennit project add PATH`.')
    else
      printTable(projects, {
        NAME: ({ name }) => name,
        PATH: ({ path, missing }) => (missing ? `${path} (missing)` : path),
      })
  })
}

async function move(pathOrName: string, path: string, options: JsonOption): Promise<void> {
  const project = await call('project.move', { repo: pathOrName, path: resolve(expandHome(path)) })
  report(options, project, () => tell(`${project.name} is now in ${project.path}.`))
}

async function remove(pathOrName: string, options: JsonOption): Promise<void> {
  const project = await call('project.remove', { repo: pathOrName })
  report(options, project, () => tell(`Removed ${project.name}. Its files are still in ${project.path}.`))
}

async function trust(
  named: string | undefined,
  options: JsonOption & { worktree?: string; branch?: string; force?: boolean },
) {
  if (named && options.worktree) throw new SennitError('invalid-input', 'Give a repository or --worktree, not both.')
  const where = named ? { repo: named } : { worktree: options.worktree ?? process.cwd() }
  report(options, await offerTrust({ ...where, branch: options.branch }, options))
}

export function register(program: SennitCommand): void {
  const project = program
    .command('project')
    .description('Add, set up, list, move, remove and trust repositories')
    .example('sennit project add ~/Code/api')

  project
    .command('add')
    .description('Add the git repository that holds a folder')
    .argument('[path]', 'a folder in the repository; on another machine, as in box:~/api', '.')
    .option('--on <machine>', 'the machine that has that path')
    .json('print the project as JSON')
    .example('sennit project add ~/Code/api')
    .action(add)

  project
    .command('propose')
    .description("Suggest copy, setup, run and check from a repository's files, for config.toml")
    .argument('[repo]', "a path or a project's name (default: that of the current folder)", repo)
    .option('--accept', 'save them without asking')
    .json('print the proposal as JSON, or null')
    .example('sennit project propose api --accept')
    .action(propose)

  project.command('list').description('List projects').json().example('sennit project list --json').action(list)

  project
    .command('move')
    .description('Re-point a project after you have moved or renamed its folder')
    .argument('<repo>', "the project's name, or the path that it had", repo)
    .argument('[path]', 'where it is now', '.')
    .json('print the project as JSON')
    .example('sennit project move api ~/Work/api')
    .action(move)

  project
    .command('remove')
    .description('Forget a project that has no sessions; its files stay')
    .argument('<repo>', "a path or a project's name", repo)
    .json('print the project as JSON')
    .example('sennit project remove api')
    .action(remove)

  project
    .command('trust')
    .description("Show a repository's sennit.toml, and approve exactly that content")
    .argument('[repo]', "a path or a project's name (default: the checkout of the current folder)", repo)
    .option(
      '--worktree <worktree>',
      "approve this worktree's own copy: its path, its branch or a session in it",
      worktree,
    )
    .option('--branch <branch>', 'approve the copy committed on this branch, which has the check for landing on it')
    .option('-f, --force', 'do not ask')
    .json('print the commands now in force as JSON')
    .example('sennit project trust')
    .example('sennit project trust --worktree auth')
    .action(trust)
}
