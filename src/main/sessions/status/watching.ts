import { join } from 'node:path'
import type { StateReader, WatchedState } from '../../agents/agent'
import { logFailure } from '../../platform/log'
import type { TerminalState } from '../../terminals/terminals'
import type { SessionRecord } from '../record'
import { startFolderOf } from '../record'
import type { Uses } from '../uses'
import { afterWatchedState } from './of-watching'

/** How many lines of a terminal are read to look at its screen. They are enough to hold a dialog. */
export const SCREEN_LINES = 60

interface Needs extends Uses<'paths' | 'lifetime' | 'store' | 'terminals' | 'agents'> {
  apply: (id: string, change: (session: SessionRecord) => SessionRecord) => SessionRecord
  onFirstAtPrompt: (session: SessionRecord) => void
}

interface Watch {
  terminal: TerminalState
  ending: AbortController
  look: StateReader
  isLooking: boolean
  isStale: boolean
  /** The id of the last outcome seen. Undefined until this engine has seen it at rest. */
  outcome?: string | null
}

/** Follows the agents that have to be looked at, because they report nothing. */
export function createWatching({ paths, lifetime, store, terminals, agents, apply, onFirstAtPrompt }: Needs) {
  const watches = new Map<string, Watch>()
  lifetime.defer(() => [...watches.keys()].forEach(end))

  function takeIn(watch: Watch, seen: WatchedState): void {
    const { id, run } = watch.terminal
    const before = store.byId(id)?.inner.run
    if (before?.id !== run) return
    const session = apply(id, (current) => afterWatchedState(current, seen, watch.outcome))
    if (seen.state !== 'resting') return
    watch.outcome = seen.outcome?.id ?? null
    if (!before.ready) onFirstAtPrompt(session)
  }

  /** Reads the agent's state. If something changes during the reading, it is read once more. */
  async function refresh(watch: Watch): Promise<void> {
    const { signal } = watch.ending
    watch.isStale = true
    if (watch.isLooking) return
    watch.isLooking = true
    while (watch.isStale && !signal.aborted) {
      watch.isStale = false
      try {
        const seen = await watch.look(watch.terminal)
        if (seen) takeIn(watch, seen)
      } catch (error) {
        if (!signal.aborted) logFailure('Looking at an agent')(error)
      }
    }
    watch.isLooking = false
  }

  function begin(terminal: TerminalState): void {
    const { id } = terminal
    const { agent } = store.get(id)
    const ending = new AbortController()
    let leftOver: string | undefined
    /** Until a resumed program draws, its terminal still shows the prompt of the last one. */
    async function screen(): Promise<string> {
      const text = await terminals.read(id, { lines: SCREEN_LINES, raw: false })
      const hasDrawn = watches.get(id)?.terminal.title || store.get(id).inner.run?.ready
      leftOver ??= hasDrawn ? '' : text
      return hasDrawn || text !== leftOver ? text : ''
    }
    const look = agents.find(agent)?.watch?.({
      cwd: startFolderOf(store.get(id)),
      stateFolder: join(paths.sessions, id),
      signal: ending.signal,
      conversation: () => store.get(id).inner.conversation,
      isReady: () => store.get(id).inner.run?.ready ?? false,
      screen,
      changed: () => changed(id),
    })
    if (look) watches.set(id, { terminal, ending, look, isLooking: false, isStale: false })
    changed(id)
  }

  function changed(id: string): void {
    const watch = watches.get(id)
    if (watch) void refresh(watch)
  }

  function end(id: string): void {
    watches.get(id)?.ending.abort()
    watches.delete(id)
  }

  return {
    end,

    observe(terminal: TerminalState): void {
      const watch = watches.get(terminal.id)
      if (watch?.terminal.run !== terminal.run) {
        end(terminal.id)
        return begin(terminal)
      }
      const { title, printing } = watch.terminal
      watch.terminal = terminal
      if (title !== terminal.title || printing !== terminal.printing) changed(terminal.id)
    },
  }
}
