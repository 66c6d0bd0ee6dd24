import { Option } from 'commander'
import type { Input } from '../../shared/contract'
import type { DispatchedTask, TaskDispatch } from '../../shared/contract/kb-work'
import { isStuck } from '../../shared/kb'
import { PERMISSIONS } from '../../shared/session'
import type { SennitCommand } from '../command'
import { call } from '../connect'
import { followEvents, withEventOptions, type EventOptions } from '../follow-events'
import { EXIT } from '../exit-codes'
import { wholeNumberFrom } from '../option-values'
import { print, printJsonLine, report, tell } from '../output'
import { printTable } from '../table'
import { DOCUMENT_COLUMNS, kbCommand, onDocument, withWarnings, type KbOptions } from './command'

interface ReadyOptions extends KbOptions, Input<'kb.ready'> {
  context?: boolean
  smartCode?: boolean
  budget?: number
}

async function ready({ json, context, smartCode, budget, ...input }: ReadyOptions): Promise<void> {
  const tasks = await withWarnings(input.repo, call('kb.ready', input))
  if (tasks.length === 0) return report({ json }, [], () => tell('No task is ready.'))
  if (!context && !smartCode)
    return report({ json }, tasks, () =>
      printTable(tasks, { SCORE: ({ score }) => String(score), ...DOCUMENT_COLUMNS }),
    )
  const tokenBudget = budget && Math.floor(budget / tasks.length)
  const bundleOf = (task: string) =>
    call('kb.context', { repo: input.repo, task, codeRefs: true, smartCode, tokenBudget })
  const bundled = await Promise.all(tasks.map(async (task) => ({ ...task, context: await bundleOf(task.slug) })))
  report({ json }, bundled, () => print(bundled.map((task) => task.context.text.trimEnd()).join('\n')))
}

async function events(options: KbOptions & EventOptions & { path?: string }): Promise<void> {
  await call('kb.list', { repo: options.repo, limit: 1 })
  const { projectId } = await call('kb.status', { repo: options.repo })
  const isUnder = (slug: string | undefined) => slug?.startsWith(options.path ?? '')
  await followEvents(
    options,
    (event) => 'slug' in event && event.projectId === projectId && Boolean(isUnder(event.slug) || isUnder(event.from)),
    printJsonLine,
  )
}

function lineOf({ slug, state, sessionName, reason, pullRequest }: DispatchedTask): string {
  const onGitHub = pullRequest ? `, #${pullRequest.number} ${pullRequest.stage}` : ''
  return `${slug}: ${state}${sessionName ? ` (${sessionName})` : ''}${onGitHub}${reason ? `. ${reason}` : ''}`
}

async function dispatch({
  json,
  stop,
  background,
  ...input
}: KbOptions & Input<'dispatch.start'> & { stop?: boolean; background?: boolean }): Promise<void> {
  if (stop) return report({ json }, await call('dispatch.stop', { repo: input.repo }))
  const { seq: since } = await call('state.get', {})
  let run: TaskDispatch = await withWarnings(input.repo, call('dispatch.start', input))
  const told = new Map<string, string | undefined>()
  function tellOnce(subject: string, line: string | undefined): void {
    if (line && told.get(subject) !== line) tell(line)
    told.set(subject, line)
  }
  if (!background) {
    tell('Dispatching. It goes on if you leave; `sennit kb dispatch --stop` ends it.')
    await followEvents({ since, filter: 'dispatch:changed', count: 1 }, (event) => {
      if (!('dispatch' in event) || event.dispatch.projectId !== run.projectId) return false
      run = event.dispatch
      tellOnce('', run.problem)
      for (const task of run.tasks) tellOnce(task.slug, lineOf(task))
      return run.state !== 'running'
    })
    if (run.tasks.some(isStuck)) process.exitCode = EXIT.failure
  }
  report({ json }, run, () => background || run.tasks.length > 0 || tell('No task is ready.'))
}

export function registerWorking(kb: SennitCommand): void {
  kbCommand(kb, 'ready', 'Show the best task to start now')
    .option('--limit <count>', 'the best few', wholeNumberFrom(1))
    .addOption(new Option('--claim <agent>', 'assign it in the same step').conflicts('limit'))
    .option('--context', 'print its context bundle')
    .option('--smart-code', 'with callers and callees of the code it names')
    .option('--budget <tokens>', 'for the bundle (default: 8000)', wholeNumberFrom(100))
    .example('sennit kb ready --limit 3 --json')
    .example('sennit kb ready --context --smart-code --budget 12000')
    .action(ready)
  kbCommand(kb, 'context', 'Print the context documents and active tasks, within a budget')
    .option('--task <slug>', 'that task and its neighbours instead of the active ones')
    .option('--code-refs', 'resolve [[code:…]] links to symbols')
    .option('--compact', "only each document's first paragraph")
    .option('--token-budget <tokens>', 'default: 8000', wholeNumberFrom(100))
    .example('sennit kb context --compact --token-budget 4000')
    .action(async ({ json, ...input }: KbOptions & Input<'kb.context'>) => {
      const bundle = await withWarnings(input.repo, call('kb.context', input))
      report({ json }, bundle, () =>
        bundle.text ? print(bundle.text.trimEnd()) : tell('No context has been written, and no task is active.'),
      )
    })
  onDocument(kb, 'assign', 'Claim a task. Fails if another holds it, or it is completed')
    .argument('[agent]', 'default: the calling session')
    .example('sennit kb assign tasks/acme-12 worker-1')
    .action(async (slug: string, agent: string | undefined, options: KbOptions) =>
      report(options, await call('kb.assign', { repo: options.repo, slug, agent })),
    )
  onDocument(kb, 'unassign', 'Release a task. An unfinished one rests until it is edited, or for 15 minutes')
    .example('sennit kb unassign tasks/acme-12')
    .action(async (slug: string, options: KbOptions) =>
      report(options, await call('kb.assign', { repo: options.repo, slug, release: true })),
    )
  withEventOptions(kbCommand(kb, 'events', 'Stream changes to documents, one JSON object a line'))
    .option('--path <prefix>', 'only slugs that start with this')
    .example("sennit kb events --filter 'document:*' --path tasks/")
    .action(events)
  kbCommand(kb, 'dispatch', 'Start a session for each ready task, in dependency order, until none is left')
    .option('--max <count>', 'at a time (default: 3)', wholeNumberFrom(1))
    .option('--on <machines>', 'spread them over these machines, as in local,box, or auto', (text) =>
      text.split(',').map((name) => name.trim()),
    )
    .option('--agent <agent>', 'default: default_agent')
    .option('--model <model>', "default: the agent's own setting")
    .addOption(new Option('--permissions <mode>', 'what the agents may do without asking').choices(PERMISSIONS))
    .option('--land', 'commit and land each task as it finishes')
    .addOption(
      new Option('--pr', 'open a pull request for each task, and follow it until it is green').conflicts('land'),
    )
    .option('--parent <slug>', 'only the tasks under this epic, at any depth')
    .option('--tag <tag>', 'only the tasks with this tag')
    .option('--background', 'return at once')
    .option('--stop', 'hand out no more')
    .example('sennit kb dispatch --max 4')
    .example('sennit kb dispatch --pr --parent epics/billing')
    .action(dispatch)
}
