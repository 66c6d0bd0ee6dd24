import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { byteStream } from '../../src/main/platform/sockets'
import { greet } from '../../src/shared/connection'
import { viewTerminal } from '../../src/shared/terminal-viewer'
import { startMachine } from '../../test/machines/machine'
import type { Figure } from '../figure'
import { defineAgents } from '../sessions'
import { percentile, timed } from '../timing'

const KEYS = 300
const ECHO = 'echo ready; stty -icanon -echo; exec cat'
const FLOOD = String.raw`exec yes "$(for n in $(seq 16 115); do printf '\033[38;5;%dmx' $n; done)"`

async function view(sennit, terminal: string, onBytes: () => void) {
  const take = (_bytes, parsed) => (onBytes(), parsed())
  const events = { onSnapshot: take, onOutput: take, onResize() {}, onExit() {}, onClose() {} }
  return viewTerminal(greet(byteStream(await sennit.socket()), { channel: 'terminal', terminal }), events)
}

/** From a key to its echo, through the hub's socket and through plain `ssh -t` in turn. The flood is being watched. */
export async function measure(sennit): Promise<Figure[]> {
  const box = await startMachine(sennit, 'box')
  const ssh = spawn('ssh', ['-F', box.sshConfig, '-tt', 'box', ECHO], { env: sennit.env })
  try {
    defineAgents(box, { echo: ECHO, flood: FLOOD })
    await box.add()
    const start = (agent: string) => sennit.call('session.create', { name: agent, agent, noRepo: true, on: 'box' })
    const echoed = { sennit: () => {}, ssh: () => {} }
    const viewer = await view(sennit, (await start('echo')).id, () => echoed.sennit())
    ssh.stdout.on('data', () => echoed.ssh())
    await sennit.shows('echo', 'ready')
    const press = { sennit: () => viewer.input('x'), ssh: () => ssh.stdin.write('x') }

    async function compare(name: string): Promise<Figure> {
      await sleep(1000)
      const delays = { sennit: [], ssh: [] }
      for (let key = 0; key < KEYS; key++) {
        for (const way of ['sennit', 'ssh']) {
          await sleep(10 + Math.random() * 10)
          delays[way].push(await timed(() => new Promise((resolve) => ((echoed[way] = resolve), press[way]()))))
        }
      }
      const baseline = { name: 'plain ssh', value: percentile(delays.ssh, 95) }
      return { name, value: percentile(delays.sennit, 95), unit: 'ms', baseline, target: { plus: 5 } }
    }
    const idle = await compare('key to echo from another machine, p95')
    await view(sennit, (await start('flood')).id, () => {})
    return [idle, await compare('the same while another session there floods')]
  } finally {
    ssh.kill()
    await box.dispose()
  }
}
