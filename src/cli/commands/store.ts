import { formatBytes } from '../../shared/format-bytes'
import type { JsonOption, SennitCommand } from '../command'
import { call } from '../connect'
import { repo } from '../option-values'
import { printRaw, report, tell } from '../output'
import { printable } from '../printable'
import { reportRevisions } from '../revisions'
import { printTable } from '../table'
import { bytesFrom, textFrom } from '../text-input'

interface Options extends JsonOption {
  repo?: string
  shared?: boolean
  file?: string
  at?: string
}

const MAX_VALUE_BYTES = 10_000_000
const where = ({ repo: named, shared }: Options) => ({ repo: named, shared })

async function get(key: string, options: Options): Promise<void> {
  const stored = await call('store.get', { ...where(options), key, version: options.at })
  const bytes = Buffer.from(stored.value, stored.encoding)
  report(options, stored, () => printRaw(process.stdout.isTTY ? printable(bytes.toString()) : bytes))
}

async function put(key: string, text: string | undefined, options: Options): Promise<void> {
  const value = (await bytesFrom(text, options, MAX_VALUE_BYTES)).toString('base64')
  report(options, await call('store.put', { ...where(options), key, value, encoding: 'base64' }))
}

async function list(prefix: string | undefined, options: Options): Promise<void> {
  const entries = await call('store.list', { ...where(options), prefix })
  report(options, entries, () => {
    if (entries.length === 0) return tell('Nothing is stored there.')
    printTable(entries, {
      SIZE: ({ bytes }) => formatBytes(bytes),
      CHANGED: ({ updatedAt }) => updatedAt,
      KEY: ({ key }) => key,
    })
  })
}

export function register(program: SennitCommand): void {
  const store = program
    .command('store')
    .description("Keep files that outlive a repository's sessions")
    .example('sennit store list')
  const command = (name: string, description: string) =>
    store
      .command(name)
      .description(description)
      .option('--repo <repo>', "a path or a project's name (default: that of the current folder or session)", repo)
      .option('--shared', 'the store that all repositories share')
      .json()
  const keyed = (name: string, description: string) => command(name, description).argument('<key>', 'a relative path')
  const taking = (name: string, description: string) =>
    keyed(name, description).argument('[text]', 'default: stdin').option('--file <file>', 'read it from a file')

  taking('put', 'Write a value').example('sennit store put research/auth.md --file analysis.md').action(put)
  keyed('get', "Print a value's exact bytes")
    .option('--at <version>', 'an earlier version')
    .example('sennit store get research/auth.md')
    .action(get)
  taking('append', 'Add one line to a value')
    .example(`sennit store append metrics.jsonl '{"file":"auth.go"}'`)
    .action(async (key: string, text: string | undefined, options: Options) =>
      report(options, await call('store.append', { ...where(options), key, line: await textFrom(text, options) })),
    )
  command('list', 'List keys')
    .argument('[prefix]', 'only those that start with this')
    .example('sennit store list research/')
    .action(list)
  keyed('rm', 'Remove a value. Its history stays')
    .example('sennit store rm research/auth.md')
    .action(async (key: string, options: Options) =>
      report(options, await call('store.remove', { ...where(options), key })),
    )
  keyed('log', "List a value's versions, latest first")
    .example('sennit store log research/auth.md')
    .action(async (key: string, options: Options) =>
      reportRevisions(options, await call('store.log', { ...where(options), key })),
    )
}
