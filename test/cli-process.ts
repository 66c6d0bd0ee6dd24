import { spawn } from 'node:child_process'
import { cliPath } from './sandbox'

/** A command left running: what it has printed so far, and a promise of its exit code. */
export function startCli(sennit, ...args) {
  const child = spawn(process.execPath, [cliPath, ...args], { cwd: sennit.root, env: sennit.env })
  const running = { child, stdout: '', stderr: '', exited: new Promise((done) => child.on('close', done)) }
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (running[name] += text))
  return running
}

/** Defines `echo`, an agent that prints each prompt and replies with it, and asks for permission on "risky". */
export function defineEchoAgent(sennit) {
  sennit.program(
    'echo-agent',
    String.raw`#!/bin/bash
report() { printf '\033]7501;state=%s:msg=%s\033\\' "$1" "$(printf %s "$2" | base64 | tr -d '\n')"; }
turn() {
  report working
  echo "heard <$1>"
  case $1 in
    risky) report blocked:kind=permission 'May I?' ;;
    slow) ;;
    quit) exit 0 ;;
    *) report done "did $1" ;;
  esac
}
if [ -n "$1" ]; then turn "$1"; else report idle; fi
while read -r line; do turn "$line"; done
`,
  )
  sennit.config('default_agent = "echo"\n[agents.echo]\ncommand = "echo-agent"\n')
}
