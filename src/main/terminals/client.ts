import { existsSync } from 'node:fs'
import { connect } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import { CancellationTokenSource } from 'vscode-jsonrpc/node'
import { z } from 'zod'
import { explain } from '../../shared/errors'
import type { Installation } from '../platform/installation'
import type { Paths } from '../platform/paths'
import { linkToHost, request, type HostLink } from './host-link'
import { hostRecordPath } from './host-record'
import { followedText, terminalState, type Method, type Params } from './protocol'
import type { Terminals, TerminalState } from './terminals'

/** Between attempts to replace a host that will not start. */
const RELINK_MS = 2_000

/** Connects to the PTY host, starting it if need be, and replaces it whenever it dies. */
export async function connectTerminals(paths: Paths, installation: Installation): Promise<Terminals> {
  const changeListeners: ((state: TerminalState) => void)[] = []
  const replacedListeners: (() => void)[] = []
  const followers = new Map<number, (text: string) => void>()
  let lastStream = 0
  let leaving = false
  let link = adopt(await linkToHost(paths, installation))
  /** Calls made while the host is being replaced wait for the new one. */
  let ready = Promise.resolve()

  function adopt(host: HostLink): HostLink {
    host.rpc.onNotification('change', (params: unknown) => {
      const state = terminalState.parse(params)
      for (const listener of changeListeners) listener(state)
    })
    host.rpc.onNotification('text', (params: unknown) => {
      const { stream, text } = followedText.parse(params)
      followers.get(stream)?.(text)
    })
    void host.closed.then(relink)
    return host
  }

  async function relink(): Promise<void> {
    const lostPid = link.pid
    // A host ends when SENNIT_HOME is deleted, and starting another would bring the folder back.
    const isWanted = () => !leaving && existsSync(hostRecordPath(paths))
    while (isWanted()) {
      try {
        ready = linkToHost(paths, installation).then((host) => {
          link = adopt(host)
        })
        await ready
        break
      } catch (error) {
        console.error(`Could not replace the PTY host: ${explain(error)}`)
        await delay(RELINK_MS, undefined, { ref: false })
      }
    }
    if (link.pid !== lostPid && !leaving) for (const listener of replacedListeners) listener()
  }

  async function call<M extends Method>(method: M, params: Params<M>): Promise<unknown> {
    await ready
    return request(link.rpc, method, params)
  }

  async function leave(method: 'release' | 'shutDown'): Promise<void> {
    leaving = true
    changeListeners.length = 0
    // The host answers both by closing the connection; one that is already gone has nothing left to do.
    await call(method, {}).catch(() => link.socket.destroy())
    await link.closed
  }

  return {
    hostPid: () => link.pid,
    spawn: async (spawn) => terminalState.parse(await call('spawn', spawn)),
    write: async (id, data, options) => {
      await call('write', { id, data, asPerson: options?.asPerson })
    },
    stop: async (id) => {
      await call('stop', { id })
    },
    remove: async (id) => {
      await call('remove', { id })
    },
    list: async () => z.array(terminalState).parse(await call('list', {})),
    read: async (id, { lines, raw }) => z.string().parse(await call('read', { id, lines, raw })),

    async follow(id, { lines, raw, signal }, onText) {
      await ready
      if (signal.aborted) return
      const stream = ++lastStream
      const source = new CancellationTokenSource()
      const cancel = () => {
        followers.delete(stream)
        source.cancel()
      }
      followers.set(stream, onText)
      signal.addEventListener('abort', cancel)
      try {
        await request(link.rpc, 'follow', { id, lines, raw, stream }, source.token)
      } finally {
        signal.removeEventListener('abort', cancel)
        followers.delete(stream)
      }
    },

    attach(id, viewer) {
      const join = () => {
        if (viewer.destroyed) return
        const socket = connect(paths.hostSocket)
        socket.write(`${JSON.stringify({ channel: 'viewer', terminal: id })}\n`)
        socket.on('error', () => viewer.destroy()).pipe(viewer)
        // Ending rather than destroying lets the last keys through.
        viewer.once('close', () => socket.end().resume()).pipe(socket)
        socket.once('close', () => viewer.end(() => viewer.destroy()))
      }
      viewer.on('error', () => viewer.destroy())
      ready.then(join, () => viewer.destroy())
    },

    onChange: (listener) => void changeListeners.push(listener),
    onHostReplaced: (listener) => void replacedListeners.push(listener),
    release: () => leave('release'),
    shutDown: () => leave('shutDown'),
  }
}
