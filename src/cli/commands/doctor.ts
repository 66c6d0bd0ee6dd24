import { spawnSync } from 'node:child_process'
import { accessSync, constants, existsSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { sennitPaths } from '../../main/platform/paths'
import type { Finding } from '../../shared/contract/system'
import { explain, SennitError } from '../../shared/errors'
import type { JsonOption, SennitCommand } from '../command'
import { connect } from '../connect'
import { EXIT } from '../exit-codes'
import { print, report } from '../output'

/** Enough for an error and the top of its stack. */
const LOG_LINES = 12

function checkDataFolder(home: string): Finding {
  const name = 'Data folder'
  let folder = home
  while (!existsSync(folder)) folder = dirname(folder)
  try {
    accessSync(`${folder}/.`, constants.W_OK)
    return { name, state: 'ok', detail: home, fix: null }
  } catch {
    const fix = 'Make it a folder that you own, or set SENNIT_HOME to one.'
    return { name, state: 'problem', detail: `Nothing can be written in ${folder}.`, fix }
  }
}

/** What can be told without an engine. */
function findingsWithout(error: unknown): Finding[] {
  const { home, engineLog } = sennitPaths()
  const log = existsSync(engineLog) ? readFileSync(engineLog, 'utf8').trimEnd().split('\n').slice(-LOG_LINES) : []
  const known = error instanceof SennitError ? error : undefined
  const detail = [known?.message ?? explain(error), ...(log.some(Boolean) ? ['Its log ends:', ...log] : [])].join('\n')
  const git = spawnSync('git', ['--version'], { encoding: 'utf8' })
  return [
    { name: 'Engine', state: 'problem', detail, fix: known?.hint ?? null },
    checkDataFolder(home),
    { name: 'Node', state: 'ok', detail: `${process.version} at ${process.execPath}`, fix: null },
    git.status === 0
      ? { name: 'git', state: 'ok', detail: git.stdout.trim(), fix: null }
      : { name: 'git', state: 'problem', detail: 'It does not run.', fix: 'Install it and put it on your PATH.' },
  ]
}

function describe(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ name }) => name.length))
  const lines = findings.map(({ name, state, detail, fix }) => {
    const label = `${state.padEnd('problem'.length)}  ${name.padEnd(width)}  `
    return label + `${detail}${fix ? `\nFix: ${fix}` : ''}`.replaceAll('\n', `\n${' '.repeat(label.length)}`)
  })
  return lines.join('\n')
}

async function doctor(options: JsonOption): Promise<void> {
  const findings = await connect().then((engine) => {
    // A mistake in the config is one of the findings.
    engine.onWarning(() => undefined)
    return engine.call('system.doctor', {}).finally(() => engine.close())
  }, findingsWithout)
  if (findings.some(({ state }) => state === 'problem')) process.exitCode = EXIT.failure
  report(options, findings, () => print(describe(findings)))
}

export function register(program: SennitCommand): void {
  program
    .command('doctor')
    .description('Check git, agents, PATH, the sandbox, worktrees and disk use; exit 1 on a problem')
    .json()
    .example('sennit doctor')
    .action(doctor)
}
