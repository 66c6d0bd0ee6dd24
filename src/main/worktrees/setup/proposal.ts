import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { ProjectSettings } from '../../../shared/config-schema'
import type { Proposal } from '../../../shared/contract/setup'
import { explain } from '../../../shared/errors'
import type { Git } from '../../platform/git'
import { readSettingsFile } from '../../platform/text-file'

const MAX_FILE_BYTES = 1_000_000
const MOST_COPIED = 20
/** Settings and secrets that a project needs and that nobody commits. */
const LOCAL_FILE =
  /^(\.env(\..+)?|.+\.env|\.envrc|\.dev\.vars|\.npmrc|master\.key|settings\.local\.json|CLAUDE\.local\.md)$/

/** For each language, its tools by the file that gives them away. The first that is there counts. */
const NODE_TOOLS = [
  { file: 'pnpm-lock.yaml', program: 'pnpm', setup: 'pnpm install --frozen-lockfile' },
  { file: 'yarn.lock', program: 'yarn', setup: 'yarn install --frozen-lockfile' },
  { file: 'bun.lock', program: 'bun', setup: 'bun install --frozen-lockfile' },
  { file: 'bun.lockb', program: 'bun', setup: 'bun install --frozen-lockfile' },
  { file: 'package-lock.json', program: 'npm', setup: 'npm ci' },
]
const PYTHON_TOOLS = [
  { file: 'uv.lock', program: 'uv run pytest', setup: 'uv sync --frozen' },
  { file: 'poetry.lock', program: 'poetry run pytest', setup: 'poetry install' },
  { file: 'Pipfile.lock', program: 'pipenv run pytest', setup: 'pipenv sync --dev' },
  {
    file: 'requirements.txt',
    program: '.venv/bin/pytest',
    setup: 'python3 -m venv .venv\necho "*" > .venv/.gitignore\n.venv/bin/pip install -r requirements.txt',
  },
]
const OTHER_TOOLS: { file: string; setup: string; check?: string }[] = [
  { file: 'Cargo.lock', setup: 'cargo fetch --locked', check: 'cargo test' },
  { file: 'go.mod', setup: 'go mod download', check: 'go test ./...' },
  { file: 'Gemfile.lock', setup: 'bundle install' },
  { file: 'composer.lock', setup: 'composer install' },
  { file: 'mix.lock', setup: 'mix deps.get', check: 'mix test' },
]

const script = z
  .union([z.string(), z.array(z.string()).transform((lines) => lines.join('\n'))])
  .optional()
  .catch(undefined)
const packageFile = z.object({ scripts: z.record(z.string(), z.unknown()).optional() })
const conductorFile = z
  .object({ scripts: z.object({ setup: script, run: script, archive: script }).prefault({}) })
  .transform(({ scripts: { archive, ...rest } }) => ({ ...rest, teardown: archive }))
const supersetFile = z.object({ setup: script, run: script, teardown: script })

/** Another tool's scripts, and those that they call, read that tool's variables. */
const exportsFor = (tool: string, more = '') =>
  `export ${tool}_ROOT_PATH="$SENNIT_REPO_PATH" ${tool}_WORKSPACE_PATH="$PWD" ${tool}_WORKSPACE_NAME="\${PWD##*/}"${more}`

const OTHER_APPS = [
  { file: 'conductor.json', schema: conductorFile, exports: exportsFor('CONDUCTOR', ' CONDUCTOR_PORT="$SENNIT_PORT"') },
  { file: '.superset/config.json', schema: supersetFile, exports: exportsFor('SUPERSET') },
]

type Part = { file: string } & Pick<ProjectSettings, 'setup' | 'run' | 'check' | 'teardown'>

function partsIn(checkout: string): { ofApp: Part | undefined; ofTools: Part[]; faults: string[] } {
  const has = ({ file }: { file: string }) => existsSync(join(checkout, file))
  const faults: string[] = []
  function read<T>(file: string, parse: (text: string) => T): T | undefined {
    if (!has({ file })) return undefined
    try {
      return parse(readSettingsFile(join(checkout, file), MAX_FILE_BYTES))
    } catch (error) {
      const why = error instanceof z.ZodError ? z.prettifyError(error) : explain(error)
      faults.push(`${file} cannot be read, so it suggests nothing: ${why}`)
      return undefined
    }
  }

  function nodePart({ file, program, setup }: (typeof NODE_TOOLS)[number]): Part {
    const scripts = read('package.json', (text) => packageFile.parse(JSON.parse(text)).scripts) ?? {}
    // `npm init` writes a test script that always fails.
    const commands = (...names: string[]) =>
      names.flatMap((name) =>
        scripts[name] && !/no test specified/.test(JSON.stringify(scripts[name])) ? `${program} run ${name}` : [],
      )
    const [server] = commands('dev', 'start')
    return {
      file,
      setup,
      run: server && `PORT=$SENNIT_PORT ${server}`,
      check: commands('lint', 'typecheck', 'test').join('\n'),
    }
  }

  function pythonPart({ file, program, setup }: (typeof PYTHON_TOOLS)[number]): Part {
    const usesPytest = ['pyproject.toml', 'Pipfile', 'requirements.txt'].some((each) =>
      read(each, (text) => text.includes('pytest')),
    )
    return { file, setup, check: usesPytest ? program : undefined }
  }

  const [ofApp] = OTHER_APPS.flatMap(({ file, schema, exports }) => {
    const scripts = Object.entries(read(file, (text) => schema.parse(JSON.parse(text))) ?? {}).filter(
      ([, text]) => text,
    )
    const own = Object.fromEntries(scripts.map(([key, text]) => [key, `${exports}\n${text}`]))
    return scripts.length > 0 ? { file, ...own } : []
  })
  const [node, python] = [NODE_TOOLS.filter(has).slice(0, 1), PYTHON_TOOLS.filter(has).slice(0, 1)]
  const ofTools = [...node.map(nodePart), ...python.map(pythonPart), ...OTHER_TOOLS.filter(has)]
  return { ofApp, ofTools, faults }
}

async function localFilesIn(git: Git, checkout: string): Promise<string[]> {
  if (existsSync(join(checkout, '.worktreeinclude'))) return []
  const ignored = await git.fields(checkout, [
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ])
  return ignored.filter((path) => !path.endsWith('/') && LOCAL_FILE.test(basename(path))).slice(0, MOST_COPIED)
}

/** What a checkout's lockfiles, ignored files and settings for other tools suggest. Null if that is nothing. */
export async function proposeFor(git: Git, checkout: string): Promise<Proposal | null> {
  const { ofApp, ofTools, faults } = partsIn(checkout)
  const local = await localFilesIn(git, checkout)
  const settings: ProjectSettings =
    local.length > 0 ? { copy: local.map((path) => `/${path.replaceAll(/[[*?\\]/g, '\\$&')}`) } : {}
  const from = new Set<string>()
  for (const key of ['setup', 'run', 'check', 'teardown'] as const) {
    const parts = ofApp?.[key] ? [ofApp] : ofTools.filter((part) => part[key])
    if (parts.length > 0) settings[key] = parts.map((part) => part[key]).join('\n')
    for (const { file } of parts) from.add(file)
  }
  if (local.length > 0) from.add('ignored files')
  return from.size + faults.length > 0 ? { settings, from: [...from], faults } : null
}
