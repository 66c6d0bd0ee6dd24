import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { promisify } from 'node:util'
import which from 'which'
import { until, writeFiles } from '../../test/sandbox'

/** Without service folders, so that the bus starts nothing of its own. */
const busConfig = (socket) => `<busconfig>
  <type>session</type><listen>unix:path=${socket}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`

const DUNST_CONFIG = '[global]\nmarkup = full\n[all]\nsummary = "*"\ntimeout = 0\n'

/** A desktop for one sandbox: an X server, a session bus and a notification server, all real. */
export async function startScreen(sandbox) {
  const servers = []
  const endAll = () => servers.forEach(({ server }) => server.kill())
  // A start that fails half-way never reaches `dispose`.
  process.once('exit', endAll)
  const start = (command, args) => {
    const server = spawn(which.sync(command), args, { env: sandbox.env, stdio: ['ignore', 'pipe', 'ignore'] })
    servers.unshift({ server, exited: once(server, 'exit') })
    return server.stdout.setEncoding('utf8')
  }
  const run = async (command, ...args) =>
    (await promisify(execFile)(which.sync(command), args, { env: sandbox.env })).stdout
  const file = (name) => join(sandbox.root, name)
  writeFiles(sandbox.root, { 'bus.conf': busConfig(file('bus')), dunstrc: DUNST_CONFIG })

  // Left to choose inside a network namespace, Xvfb would take :0 and replace the real display's socket file.
  const display = `:${100 + (process.pid % 50_000)}`
  await Promise.all([
    once(start('Xvfb', [display, '-displayfd', '1', '-noreset', '-screen', '0', '1440x900x24']), 'data'),
    once(start('dbus-daemon', [`--config-file=${file('bus.conf')}`, '--print-address']), 'data'),
  ])
  Object.assign(sandbox.env, { DISPLAY: display, DBUS_SESSION_BUS_ADDRESS: `unix:path=${file('bus')}` })

  let printed = ''
  start('dunst', ['-print', '-config', file('dunstrc')]).on('data', (text) => (printed += text))
  await until(() => run('dunstctl', 'count'))

  return {
    /** Through the X server, as a keyboard would. */
    press: (keys) => run('xdotool', 'key', keys),
    /** Gives a window the keyboard, which is a window manager's job elsewhere. */
    async focus(title) {
      const id = await until(() => run('xdotool', 'search', '--onlyvisible', '--name', title))
      await run('xdotool', 'windowfocus', '--sync', id.trim())
    },
    /** How many of the app's windows show. */
    windows: () =>
      run('xdotool', 'search', '--onlyvisible', '--name', 'Sennit$').then(
        (ids) => ids.trim().split('\n').length,
        () => 0,
      ),
    /** Every notification so far. */
    notifications: () =>
      [...printed.matchAll(/summary: '(.*)'\n\s*body: '(.*)'\n/g)].map(([, title, body]) => ({ title, body })),
    notificationsShowing: async () => Number(await run('dunstctl', 'count', 'displayed')),
    /** A click runs the default action and dismisses it. */
    clickNotification: () => run('dunstctl', 'action').then(() => run('dunstctl', 'close')),
    async dispose() {
      process.off('exit', endAll)
      endAll()
      await Promise.all(servers.map(({ exited }) => exited))
    },
  }
}
