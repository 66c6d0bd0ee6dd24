import { appendFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'

/** `report STATE [KIND [MESSAGE]]` is at hand in every script. */
const PUPPET = `#!/bin/bash
report() { printf '\\033]7501;state=%s%s%s\\033\\\\' "$1" "\${2:+:kind=$2}" "\${3:+:msg=$(printf %s "$3" | base64 | tr -d '\\n')}"; }
orders="$PUPPET_ORDERS/$SENNIT_SESSION_NAME"
touch "$orders"
echo "started: $*"
while IFS= read -r order <&3; do eval "$order"; done 3< <(tail -n +1 -f "$orders")
`

/**
 * Adds the agent `puppet`, which runs the shell commands a test hands it by file, so that it can be driven while
 * the engine is away. A resumed puppet starts from its first order again.
 */
export function addPuppet(sennit, moreConfig = '') {
  const orders = join(sennit.root, 'orders')
  mkdirSync(orders)
  sennit.program('puppet', PUPPET)
  sennit.config(`default_agent = "puppet"
[agents.puppet]
resume_args = ["resumed", "{conversation_id}"]
permission_args = { ask = [], edits = [], auto = [], bypass = [] }
env = { PUPPET_ORDERS = "${orders}" }
${moreConfig}`)
  return (session, command) => appendFileSync(join(orders, session), `${command}\n`)
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** The token that a puppet was given. */
export async function tokenOf(sennit, order, session) {
  order(session, 'echo "token=$SENNIT_TOKEN."')
  return /token=(\S+)\./.exec(await sennit.shows(session, /token=\S+\./))[1]
}
