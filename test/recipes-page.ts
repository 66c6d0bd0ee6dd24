import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { projectRoot } from './sandbox'

/** Publishes or writes a file if its prompt says so, prints the messages that reach it, and runs `step` programs. */
const AGENT = `#!/bin/bash
report() { printf '\\033]7501;state=%s%s\\033\\\\' "$1" "\${2:+:msg=$(printf %s "$2" | base64 | tr -d '\\n')}"; }
name=$SENNIT_SESSION_NAME
report working
echo "task: $*"
[[ $* =~ Publish\\ on\\ topic\\ ([a-z-]+) ]] && sennit msg pub --topic "\${BASH_REMATCH[1]}" "A finding of $name"
[[ $* =~ Write\\ it\\ up\\ in\\ ([A-Z]+\\.md) ]] && echo "By $name" > "\${BASH_REMATCH[1]}"
while report done "$name has finished"; IFS= read -r line; do
  report working
  if [[ $line == step-* ]]; then "$line" < /dev/null; echo "$line exited with $?."; else echo "heard: $line"; fi
done
`

const blocksIn = (text) =>
  [...text.matchAll(/^```(\w*)\n([^]*?)^```$/gm)].map(([, language, code]) => ({
    language,
    code,
    label: /^# (?:In )?(\S+)\n/.exec(code)?.[1],
  }))

const [, ...sections] = readFileSync(join(projectRoot, 'docs/recipes.md'), 'utf8').split(/^## /m)

/** The fenced blocks of docs/recipes.md, by heading. */
export const RECIPES = new Map(sections.map((section) => [section.split('\n')[0], blocksIn(section)]))

/** Installs the scripted agent, and saves each TOML block in the file that its first line names. */
export function prepare(sennit, folder) {
  const files = [...RECIPES.values()].flat().filter(({ language }) => language === 'toml')
  const config = files.filter(({ label }) => label === 'config.toml')
  sennit.program('scripted', AGENT)
  sennit.config(`default_agent = "scripted"
[agents.scripted]
permission_args = { ask = [], edits = [], auto = [], bypass = [] }
${config.map(({ code }) => code).join('\n')}`)
  for (const { label, code } of files) if (label !== 'config.toml') writeFileSync(join(folder, label), code)
}

let steps = 0

/** The program goes on the PATH, which is among the little that a mirror sees of a temporary folder. */
async function runInSession(sennit, session, code) {
  const step = `step-${++steps}`
  sennit.program(step, `#!/bin/bash\nset -eo pipefail\n${code}`)
  await sennit.reaches(session, { status: 'done', queuedMessages: 0 })
  await sennit.call('session.type', { session, text: step })
  const shown = await sennit.shows(session, new RegExp(`${step} exited with \\d+\\.`))
  if (!shown.includes(`${step} exited with 0.`)) throw new Error(`This failed in ${session}:\n${code}\n${shown}`)
}

/** Runs a recipe's shell blocks in order, and resolves to what the user's own printed. Any failing command throws. */
export async function follow(sennit, cwd, title) {
  let printed = ''
  for (const { code, label } of RECIPES.get(title).filter(({ language }) => language !== 'toml')) {
    if (label) await runInSession(sennit, label, code)
    else
      printed += (await promisify(execFile)('bash', ['-eo', 'pipefail', '-c', code], { cwd, env: sennit.env })).stdout
  }
  return printed
}
