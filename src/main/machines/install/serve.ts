// Runs on another machine for as long as the hub's ssh connection lasts. It starts the engine, and says where that listens.
import { spawnSync } from 'node:child_process'
import 'vscode-jsonrpc/node'
import { explain } from '../../../shared/errors'
import { connectOrStartEngine } from '../../platform/engine-socket'
import { installationAt } from '../../platform/installation'
import { sennitPaths } from '../../platform/paths'
import { say } from './protocol'

const outputOf = (command: string, ...args: string[]) => {
  const { status, stdout } = spawnSync(command, args, { encoding: 'utf8', timeout: 10_000 })
  return status === 0 ? stdout.trim() : null
}

/** Where systemd ends a login's processes with it, the engine has to be started outside the login. Returns any warning. */
function startOutsideLogin(cli: string): string[] {
  const setting = [
    'org.freedesktop.login1',
    '/org/freedesktop/login1',
    'org.freedesktop.login1.Manager',
    'KillUserProcesses',
  ]
  if (outputOf('busctl', 'get-property', ...setting) !== 'b true') return []
  const lingers = outputOf('loginctl', 'show-user', String(process.getuid?.()), '--property=Linger') === 'Linger=yes'
  const isStarted =
    outputOf('systemd-run', '--user', '--scope', '--quiet', process.execPath, cli, 'engine', 'start') !== null
  return lingers && isStarted
    ? []
    : ['systemd will end its agents when the link drops. Run `loginctl enable-linger` there.']
}

async function serve(): Promise<void> {
  const [paths, installation] = [sennitPaths(), installationAt(__dirname)]
  const warnings = startOutsideLogin(installation.cli)
  const socket = await connectOrStartEngine(paths, installation)
  socket.destroy()
  say({ ready: { socket: paths.engineSocket, node: process.execPath, warnings } })
  process.stdin.resume()
}

serve().catch((error: unknown) => {
  say({ failure: `Its engine did not start: ${explain(error)}` })
  process.exit(1)
})
