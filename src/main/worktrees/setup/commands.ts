import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { projectFileSchema } from '../../../shared/config-schema'
import { explain, SennitError } from '../../../shared/errors'
import type { ProjectCommands } from '../../../shared/project'
import { shellQuote } from '../../platform/shell-quote'
import type { Git } from '../../platform/git'
import type { Platform } from '../../platform/platform'
import { records } from '../../platform/records'
import { decodeText, readSettingsFile } from '../../platform/text-file'
import { readToml } from '../../platform/toml-read'
import { usersCheckoutOf } from '../layout'
import { repoConfig } from '../repo-config'

/** A sennit.toml stays small, since a person must read it all and it is sent with the session until they approve. */
const MAX_FILE_BYTES = 64_000

/** A repository's main checkout, and any checkout of it. That need not be a worktree Sennit knows. */
export interface Checkout {
  repo: string
  path: string
}

export type ProjectFile = NonNullable<ProjectCommands['file']>
type Key = keyof typeof projectFileSchema.shape

/** What makes a checkout ready. */
export const SETUP_KEYS: Key[] = ['copy', 'prepare', 'setup']

/** A sennit.toml: where a person would look for it, and how to get its text. */
interface Source {
  path: string
  readText(): string
}

const onDisk = (path: string): Source => ({ path, readText: () => readSettingsFile(path, MAX_FILE_BYTES) })

/** A branch, at the commit that it had when it was looked up. */
interface Tip {
  name: string
  commit: string
}

/** The sennit.toml of a branch, or null if it has none. */
async function committed(git: Git, repo: string, { name, commit }: Tip): Promise<Source | null> {
  const path = `${name}:sennit.toml in ${repo}`
  const found = await git(repo, ['cat-file', '--batch-check', '--follow-symlinks'], {
    input: `${commit}:sennit.toml\n`,
  })
  if (found.endsWith(' missing')) return null
  const [object = '', type, size] = found.split(' ')
  const isReadable = type === 'blob' && Number(size) <= MAX_FILE_BYTES
  const read = isReadable ? await git.run(repo, ['cat-file', '--filters', '--path=sennit.toml', object]) : null
  return {
    path,
    readText() {
      if (read?.code === 0) return decodeText(read.stdout, path)
      const reason =
        read?.stderr ??
        `it is not a file of the repository within the limit of ${MAX_FILE_BYTES.toLocaleString('en')} bytes.`
      throw new SennitError('bad-config', `${path} cannot be read: ${reason}`)
    },
  }
}

function readProjectFile(source: Source) {
  let content = ''
  try {
    content = source.readText().replaceAll('\r\n', '\n')
    return { content, values: readToml(source.path, content, projectFileSchema), problem: null }
  } catch (error) {
    return { content, values: null, problem: explain(error) }
  }
}

/** Why a file's commands cannot run. The file is that of a worktree, or that of a repository's branch. */
export function refusalOf(
  { path, problem }: ProjectFile,
  place: string | { repo: string; branch: string },
): SennitError {
  if (problem) return new SennitError('bad-config', problem, { hint: 'Correct the file and try again.' })
  const words = typeof place === 'string' ? ['--worktree', place] : [place.repo, '--branch', place.branch]
  const quoted = words.map((word) => (word.startsWith('--') ? word : shellQuote(word)))
  return new SennitError('forbidden', `${path} has not been approved as it now reads.`, {
    hint: `Read and approve it with \`sennit project trust ${quoted.join(' ')}\`.`,
  })
}

export type Commands = ReturnType<typeof createCommands>

export function createCommands({ db, config, git, paths }: Pick<Platform, 'db' | 'config' | 'git' | 'paths'>) {
  const approvals = records<{ id: string }>(db, 'approved_files')

  /** `obstacle` is the file, if it is broken or not approved and one of `keys` would come from it. */
  function commandsFrom(source: Source | null, repo: string, keys: Key[]) {
    const own = repoConfig(config, repo)
    let file: ProjectFile | null = null
    let written: ReturnType<typeof readProjectFile>['values'] = {}
    if (source) {
      const { path } = source
      const { content, values, problem } = readProjectFile(source)
      const hash = createHash('sha256').update(content).digest('hex')
      file = { path, content, hash, problem, approved: !problem && approvals.get(`${hash} ${repo}`) !== undefined }
      written = values
    }
    const trusted = file?.approved ? written : null
    const script = (key: Exclude<Key, 'copy'>) => (own?.[key] ?? trusted?.[key])?.trim() || null
    const commands: ProjectCommands = {
      copy: own?.copy ?? trusted?.copy ?? [],
      prepare: script('prepare'),
      setup: script('setup'),
      run: script('run'),
      check: script('check'),
      teardown: script('teardown'),
      file,
    }
    const isNeeded = keys.some((key) => own?.[key] === undefined && (!written || written[key]?.length))
    return { commands, obstacle: isNeeded && !trusted ? file : null }
  }

  return {
    /** The commands of a checkout, from its own sennit.toml or else the main checkout's. */
    read(this: void, { repo, path: checkout }: Checkout, keys: Key[] = []) {
      const path = [checkout, usersCheckoutOf(paths, repo) ?? repo]
        .map((folder) => join(folder, 'sennit.toml'))
        .find((each) => existsSync(each))
      return commandsFrom(path ? onDisk(path) : null, repo, keys)
    },

    /**
     * The commands that landing on a branch goes by: those committed on it, whatever is checked out. If they have no
     * check, one that the user has written in the main checkout and not yet committed still counts.
     */
    async readForLanding(repo: string, base: Tip) {
      const ofBase = commandsFrom(await committed(git, repo, base), repo, ['check'])
      const checkout = usersCheckoutOf(paths, repo) ?? repo
      const local = join(checkout, 'sennit.toml')
      if (ofBase.commands.check || ofBase.obstacle || !existsSync(local)) return ofBase
      const status = ['status', '--porcelain', '--ignored', '--untracked-files=all', '--', 'sennit.toml']
      return (await git(checkout, status)) ? commandsFrom(onDisk(local), repo, ['check']) : ofBase
    },

    /** The hashes of the contents that have been approved for a repository. */
    approvedIn: (repo: string) => approvals.all().flatMap(({ id }) => (id.slice(65) === repo ? id.slice(0, 64) : [])),
    /** For a copy of a project, whose approvals are given on the hub. */
    takeApprovals: (repo: string, hashes: string[]) =>
      hashes.forEach((hash) => approvals.put({ id: `${hash} ${repo}` })),

    /** The approval holds for this content in every checkout and branch of the repository. */
    approve(repo: string, file: ProjectFile | null, hash: string): void {
      if (!file) throw new SennitError('not-found', 'There is no sennit.toml to approve.')
      if (file.problem) throw refusalOf(file, repo)
      if (file.hash !== hash) {
        throw new SennitError('conflict', `${file.path} has changed since you read it.`, { hint: 'Read it again.' })
      }
      approvals.put({ id: `${hash} ${repo}` })
    },
  }
}
