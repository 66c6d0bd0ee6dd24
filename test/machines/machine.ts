import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir, userInfo } from 'node:os'
import { join } from 'node:path'
import { connectIfListening } from '../../src/main/platform/sockets'
import { machinesNode, SSHD } from '../requirements'
import { createSandbox, projectRoot, until, writeFiles } from '../sandbox'
import { createWire } from './wire'

/** Stands in for inetd: each connection gets an sshd of its own. */
const LISTENER = `const [socket, ...sshd] = process.argv.slice(1)
require('net').createServer({ pauseOnConnect: true }, (connection) => {
  require('child_process').spawn(sshd[0], sshd.slice(1), { stdio: [connection, connection, 'ignore'] })
  connection.destroy()
}).listen(socket)`

const makeKey = (path) => existsSync(path) || execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path])

/**
 * Starts another machine for a sandbox to add: a real sshd, with a network, processes and a HOME of its own. Neither sees the
 * other's SENNIT_HOME, so a path from one means nothing on the other. The result is a sandbox too, whose `call` reaches that
 * machine's engine directly.
 */
export async function startMachine(hub, name, { shell = '/bin/bash' } = {}) {
  const box = createSandbox()
  const { root, home, bin, env } = box
  const [ownHome, { username, uid, gid }] = [join(tmpdir(), `sennit-on-${name}`), userInfo()]
  const [key, hostKey, sshConfig] = [join(hub.root, 'key'), join(root, 'host-key'), join(hub.root, 'ssh-config')]
  for (const file of [key, hostKey]) makeKey(file)
  for (const program of ['node', 'sennit']) rmSync(join(bin, program))
  symlinkSync(machinesNode(), join(bin, 'node'))
  mkdirSync(env.SENNIT_HOME, { mode: 0o700 })
  // As after a real login, only the shell's start-up files lead to Node.
  const barePath = env.PATH.split(':')[1]
  writeFiles(root, {
    passwd: `${username}:x:${uid}:${gid}::${home}:${shell}\nsshd:x:101:65534::/run/sshd:/bin/false\n`,
    'sshd-config': `HostKey ${hostKey}
AuthorizedKeysFile ${root}/authorized
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv PATH=${barePath} SENNIT_HOME=${ownHome} TMPDIR=${env.TMPDIR} LANG=${env.LANG} SENNIT_BYTECODE=${join(projectRoot, '.cache/bytecode-22')}
`,
    authorized: readFileSync(`${key}.pub`),
  })
  rmSync(join(home, '.gitconfig'))

  const mounts = [
    '--tmpfs',
    tmpdir(),
    '--bind',
    root,
    root,
    '--bind',
    env.SENNIT_HOME,
    ownHome,
    '--bind',
    projectRoot,
    projectRoot,
  ]
  const system = [
    '--tmpfs',
    '/run',
    '--dir',
    '/run/sshd',
    '--bind',
    join(root, 'passwd'),
    '/etc/passwd',
    '--proc',
    '/proc',
  ]
  const namespaces = ['--unshare-net', '--unshare-pid', '--die-with-parent']
  const listening = [join(root, 'sshd.sock'), SSHD, '-i', '-f', join(root, 'sshd-config'), '-E', join(root, 'sshd.log')]
  const sandbox = spawn(
    'bwrap',
    ['--dev-bind', '/', '/', ...namespaces, ...mounts, ...system, '--', process.execPath, '-e', LISTENER, ...listening],
    { env, stdio: 'inherit' },
  )
  const ended = once(sandbox, 'exit')
  await until(() => existsSync(listening[0]))
  const wire = await createWire(listening[0])
  appendFileSync(join(hub.root, 'known-hosts'), `${name} ${readFileSync(`${hostKey}.pub`)}`)
  appendFileSync(
    sshConfig,
    `Host ${name}
  HostName 127.0.0.1
  Port ${wire.port}
  HostKeyAlias ${name}
  IdentityFile ${key}
  IdentitiesOnly yes
  IdentityAgent none
  KexAlgorithms curve25519-sha256
  UserKnownHostsFile ${hub.root}/known-hosts
  GlobalKnownHostsFile /dev/null
`,
  )

  return Object.assign(box, {
    name,
    wire,
    sshConfig,
    ownHome,
    /** Where the test finds a path of that machine's. */
    seenHere: (path) => path.replace(ownHome, env.SENNIT_HOME),
    /** Runs a command there, and resolves to its output. */
    ssh: (command) =>
      new Promise((resolve, reject) =>
        execFile('ssh', ['-F', sshConfig, name, command], { env: hub.env }, (error, stdout) =>
          error ? reject(error) : resolve(stdout.trim()),
        ),
      ),
    /** It waits for an engine, since one that was started from here would be outside the machine. */
    socket: () => until(() => connectIfListening(box.paths.engineSocket)),
    add: () => hub.call('machine.add', { name, args: ['-F', sshConfig] }),
    /** Resolves once the hub says so of the link. */
    isShownAs: (state) =>
      until(async () => (await hub.call('machine.list')).find((each) => each.name === name)?.state === state, {
        timeout: 60_000,
      }),
    async dispose() {
      wire.close()
      sandbox.kill('SIGKILL')
      await ended
      rmSync(root, { recursive: true, force: true, maxRetries: 20 })
    },
  })
}

/** `machine(name)` starts one, and `box` is one that has been started but not added. They serve Vitest and Playwright. */
export const machineFixtures: object = {
  machine: async ({ sennit }, use) => {
    const started = []
    await use(async (...how) => started[started.push(await startMachine(sennit, ...how)) - 1])
    await Promise.all(started.map((each) => each.dispose()))
  },
  box: async ({ machine }, use) => use(await machine('box')),
}
