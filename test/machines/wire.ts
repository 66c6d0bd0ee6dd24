import { once } from 'node:events'
import { connect, createServer } from 'node:net'

/**
 * The network between the hub and one machine: a port on loopback that leads to that machine's sshd. It can delay all
 * that passes, be cut, or freeze, which leaves connections open and passes nothing.
 */
export async function createWire(socketPath) {
  const sockets = new Set()
  let [delayMs, isCut, frozen] = [0, false, new Set()]
  let held = []

  function pass(from, to, direction) {
    let [due, queue] = [0, Promise.resolve()]
    const later = (act) => {
      const deliver = () => (frozen.has(direction) ? held.push(act) : act())
      // A shorter delay must not let bytes overtake earlier ones.
      if (delayMs === 0 && Date.now() > due + 20) return deliver()
      const at = (due = Math.max(due, Date.now() + delayMs))
      queue = queue.then(async () => {
        if (at > Date.now()) await new Promise((done) => setTimeout(done, at - Date.now()))
        deliver()
      })
    }
    sockets.add(from)
    from.on('data', (bytes) => later(() => to.write(bytes)))
    from.on('error', () => from.destroy())
    from.on('close', () => (sockets.delete(from), later(() => to.end(() => to.destroy()))))
  }

  const server = createServer({ noDelay: true }, (near) => {
    if (isCut) return near.destroy()
    const far = connect(socketPath)
    pass(near, far, 'out')
    pass(far, near, 'back')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  function cut() {
    isCut = true
    held = []
    for (const socket of sockets) socket.destroy()
  }

  return {
    port: server.address().port,
    cut,
    /** Each way takes half. */
    delay: (roundTripMs) => (delayMs = roundTripMs / 2),
    /** With `back`, calls still arrive and only their replies are lost. */
    freeze: (...directions) => (frozen = new Set(directions.length > 0 ? directions : ['out', 'back'])),
    mend() {
      ;[isCut, frozen] = [false, new Set()]
      for (const act of held.splice(0)) act()
    },
    close: () => (cut(), server.close()),
  }
}
