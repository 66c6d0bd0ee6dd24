import { execFile } from 'node:child_process'
import { readFile, writeFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { choose, paint, reportState, writeLine } from './screen'

/** Long enough to read a step on its card before the next replaces it. */
const STEP_MS = 2200

function exec(command: string, args: string[]): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve) => {
    execFile(command, args, (error, stdout, stderr) => resolve({ ok: !error, output: stdout + stderr }))
  })
}

async function step(verb: string, subject: string): Promise<void> {
  reportState('working', `${verb} ${subject}`)
  writeLine(`\n${paint('green', '●')} ${paint('bold', verb)} ${subject}`)
  await sleep(STEP_MS)
}

function showLines(text: string, mark: '+' | '-'): void {
  for (const line of text.trimEnd().split('\n')) writeLine(paint(mark === '+' ? 'green' : 'red', `    ${mark} ${line}`))
}

async function change(file: string, rewrite: (text: string) => string): Promise<void> {
  await step('Edit', file)
  await writeFile(file, rewrite(await readFile(file, 'utf8')))
}

/** What a script can do. Only the pauses are for show: each step happens in the session's worktree. */
export const stage = {
  async say(text: string): Promise<void> {
    writeLine(`\n● ${text}`)
    await sleep(STEP_MS / 2)
  },

  async summarise(text: string): Promise<void> {
    const { ok, output } = await exec('sennit', ['status', text])
    if (!ok) writeLine(paint('dim', `  sennit status failed: ${output.trim()}`))
  },

  async read(file: string): Promise<void> {
    await step('Read', file)
    writeLine(paint('dim', `  └ ${(await readFile(file, 'utf8')).trimEnd().split('\n').length} lines`))
  },

  async write(file: string, text: string): Promise<void> {
    await step('Write', file)
    await writeFile(file, text)
    showLines(text, '+')
  },

  async append(file: string, text: string): Promise<void> {
    await change(file, (old) => `${old}\n${text}`)
    showLines(text, '+')
  },

  async replace(file: string, before: string, after: string): Promise<void> {
    await change(file, (old) => old.replace(before, () => after))
    showLines(before, '-')
    showLines(after, '+')
  },

  /** Resolves to whether the command succeeded. */
  async run(command: string, ...args: string[]): Promise<boolean> {
    await step('Run', [command, ...args].join(' '))
    const { ok, output } = await exec(command, args)
    for (const line of (output.trimEnd() || 'no output').split('\n')) writeLine(paint('dim', `  └ ${line}`))
    return ok
  },

  /** Resolves to the outcome in words, such as "2 of 2 tests pass". */
  async test(file: string): Promise<string> {
    await step('Run', `node ${file}`)
    const { output } = await exec(process.execPath, ['--test-reporter=tap', file])
    const results = [...output.matchAll(/^(not )?ok \d+ - (.*)$/gm)]
    for (const [, failed, name] of results) writeLine(`    ${failed ? paint('red', '✗') : paint('green', '✓')} ${name}`)
    return `${results.filter(([, failed]) => !failed).length} of ${results.length} tests pass`
  },

  /** Resolves to the index of the option that the person picks. */
  async ask(kind: 'question' | 'permission', text: string, options: string[]): Promise<number> {
    reportState(
      'blocked',
      [text, ...(kind === 'question' ? options.map((option) => `- ${option}`) : [])].join('\n'),
      kind,
    )
    writeLine(`\n${paint('yellow', '?')} ${paint('bold', text)}\n`)
    const choice = await choose(options)
    reportState('working', `You chose: ${options[choice]}`)
    return choice
  },
}
