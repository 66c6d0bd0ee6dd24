import { execFile, spawn } from 'node:child_process'
import { readFileSync, rmSync } from 'node:fs'
import type { Socket } from 'node:net'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { z } from 'zod'
import { hasCode, SennitError } from '../../shared/errors'
import { endOf } from '../../shared/shorten'
import { withoutControls } from '../../shared/without-escapes'
import { readBuild } from '../platform/build'
import { newId } from '../platform/ids'
import type { Platform } from '../platform/platform'
import { shellQuote } from '../platform/shell-quote'
import { connectIfListening } from '../platform/sockets'
import { SAYS, type Said } from './install/protocol'
import { packRuntime } from './install/runtime'

/** A login that neither fails nor says anything for this long is stuck. Sending the runtime may take longer. */
const START_MS = { usual: 90_000, installing: 15 * 60_000 }

/** The first value that ssh reads for an option counts, so these outrank the user's. With them ssh asks nothing. */
const FIXED = `BatchMode=yes ControlMaster=yes ControlPersist=no RemoteCommand=none RequestTTY=no
  ClearAllForwardings=yes StreamLocalBindMask=0177`.split(/\s+/)
/** These let ssh end by itself if the engine has died while the link was frozen. */
const KEEP_ALIVE = ['ServerAliveInterval=15', 'ServerAliveCountMax=4']
const asOptions = (settings: string[]) => settings.flatMap((setting) => ['-o', setting])

const saidSchema: z.ZodType<Said> = z.union([
  z.object({ needs: z.object({ platform: z.string().regex(/^\w+$/), arch: z.string().regex(/^\w+$/) }) }),
  z.object({
    ready: z.object({ socket: z.string().startsWith('/'), node: z.string(), warnings: z.array(z.string()) }),
  }),
  z.object({ failure: z.string(), hint: z.string().optional() }),
])

export interface SshTarget {
  destination: string
  args: string[]
  /** Where Node was found last time. */
  node?: string
}

/** A refusal that only a person can end has the code `forbidden`, so that it is not tried again every second. */
function sshFailure(destination: string, stderr: string): SennitError {
  const said = endOf(withoutControls(stderr).trim().split('\n').slice(-3).join(' '), 400) || 'ssh has ended.'
  if (/Host key verification failed/i.test(stderr)) {
    return new SennitError('forbidden', `ssh does not know the host key of ${destination}, or that has changed.`, {
      hint: `Run \`ssh ${destination}\` yourself, and check the key. Sennit never accepts one for you.`,
    })
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr))
    return new SennitError('forbidden', said, { hint: 'Sennit cannot ask for a password. Add your key to ssh-agent.' })
  if (/administratively prohibited|refused streamlocal|open failed/.test(stderr))
    return new SennitError('forbidden', said, {
      hint: 'Its sshd has to allow forwarding (AllowTcpForwarding and AllowStreamLocalForwarding).',
    })
  return new SennitError('unreachable', said)
}

export type Tunnel = Awaited<ReturnType<typeof openTunnel>>

/**
 * Logs in, installs this build there if it is missing, and forwards a socket to that machine's engine. Each stream is a
 * channel of the one connection, with its own flow control, and none counts towards sshd's limit of ten sessions.
 */
export async function openTunnel(
  { paths, installation, environment }: Pick<Platform, 'paths' | 'installation' | 'environment'>,
  { destination, args, node = '' }: SshTarget,
  { connectSeconds, signal }: { connectSeconds: number; signal: AbortSignal },
) {
  const dist = dirname(installation.engine)
  const [env, cwd, id] = [await environment.forChild(), dirname(paths.hostSocket), newId()]
  // These are relative, because ssh adds 17 characters to a socket's path, which may be near its limit.
  const [control, forwarded] = [`./${id}.c`, `./${id}.s`]
  const options = [
    ...asOptions([...FIXED, `ControlPath=${control}`]),
    ...args,
    ...asOptions([`ConnectTimeout=${connectSeconds}`, ...KEEP_ALIVE]),
  ]
  signal.throwIfAborted()
  const ssh = spawn('ssh', [...options, '--', destination, 'sh'], { cwd, env, detached: true })
  let stderr = ''
  let failure: Error | undefined
  ssh.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-4000)))
  ssh.stdin.on('error', () => ssh.stdin.destroy())
  ssh.on('error', (error) => {
    failure = hasCode(error, 'ENOENT')
      ? new SennitError('not-installed', 'ssh is not installed on this machine.')
      : error
  })

  function close(): void {
    signal.removeEventListener('abort', close)
    ssh.kill()
    // A ProxyCommand may hold these open.
    for (const pipe of [ssh.stdin, ssh.stdout, ssh.stderr]) pipe.destroy()
    lines.close()
    for (const socket of [control, forwarded]) rmSync(join(cwd, socket), { force: true })
  }
  signal.addEventListener('abort', close)
  const lines = createInterface({ input: ssh.stdout })
  const ended = new Promise((resolve) => ssh.once('close', resolve))

  const askMaster = (command: 'forward' | 'cancel', forwards: string[]) =>
    promisify(execFile)(
      'ssh',
      ['-F', '/dev/null', '-S', control, '-O', command, ...forwards.flatMap((each) => ['-L', each]), 'machine'],
      { cwd, env, timeout: START_MS.usual },
    )

  async function start() {
    const build = readBuild(installation.build)
    const variables = {
      known_node: node,
      build: `${build?.version}-${build?.builtAt}`,
      bootstrap: readFileSync(join(dist, 'machine-bootstrap.cjs'), 'utf8'),
    }
    const settings = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}\n`)
    // In braces, `sh` has read all of it before it runs any.
    ssh.stdin.write(`{\n${settings.join('')}${readFileSync(join(dist, 'machine-start.sh'), 'utf8')}}\n`)
    for await (const line of lines) {
      if (!line.startsWith(SAYS)) continue
      const said = saidSchema.parse(JSON.parse(line.slice(SAYS.length)))
      if ('failure' in said) throw new SennitError('not-installed', said.failure, { hint: said.hint })
      if ('ready' in said) return said.ready
      giveUpAfter(START_MS.installing)
      ssh.stdin.write(`${await packRuntime(dist, said.needs)}\n`)
    }
    await ended
    throw failure ?? sshFailure(destination, stderr)
  }

  let deadline: NodeJS.Timeout | undefined
  function giveUpAfter(ms: number): void {
    clearTimeout(deadline)
    deadline = setTimeout(
      () => ((failure = new SennitError('unreachable', 'The login there did not finish.')), close()),
      ms,
    )
  }

  try {
    giveUpAfter(START_MS.usual)
    const ready = await start()
    ssh.stdout.resume()
    await askMaster('forward', [`${forwarded}:${ready.socket.replaceAll(/[:\\]/g, '\\$&')}`])
    return {
      ...ready,
      close,
      ended,
      /** Why the connection has ended, as far as ssh has said. */
      failure: () => sshFailure(destination, stderr),
      /** A new stream to that machine's engine. */
      async connect(): Promise<Socket> {
        const socket = await connectIfListening(join(cwd, forwarded))
        if (socket) return socket
        throw sshFailure(destination, stderr)
      },
      /** Forwards ports of this machine's loopback, until the function that it resolves to is called. */
      async forwardPorts(pairs: [here: number, there: number][]) {
        const forwards = pairs.map(([here, there]) => `localhost:${here}:localhost:${there}`)
        await askMaster('forward', forwards)
        return () => askMaster('cancel', forwards).catch(() => null)
      },
    }
  } catch (error) {
    close()
    throw error
  } finally {
    clearTimeout(deadline)
  }
}
