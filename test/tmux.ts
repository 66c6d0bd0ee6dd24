import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { until } from './sandbox'

/** A real terminal with a shell in it, on a tmux server of its own. */
export function openTmux(sennit, cwd, shell = 'bash') {
  const server = ['-u', '-f', '/dev/null', '-S', join(sennit.root, 'tmux.sock')]
  const tmux = (...args) => execFileSync('tmux', [...server, ...args], { env: sennit.env, encoding: 'utf8' })
  tmux('new-session', '-d', '-x', '100', '-y', '24', '-c', cwd, shell)
  const pid = Number(tmux('display', '-p', '#{pid}'))
  onTestFinished(() => void process.kill(pid))
  const screen = () => tmux('capture-pane', '-p')
  return {
    tmux,
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', text),
    enter: (line) => tmux('send-keys', '-l', `${line}\r`),
    shows: (pattern) =>
      until(() => {
        const text = screen()
        if (typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text)) return text
        throw new Error(`The terminal does not show ${pattern}:\n${text}`)
      }),
  }
}
