import type { EngineClient } from '../../shared/engine-client'
import { explain, SennitError } from '../../shared/errors'
import type { EngineState } from '../../shared/events'
import { connectIfRunning } from '../connect'
import { createDisplay } from './display'
import type { Key } from './keys'
import { history, picker, type Page } from './pages'
import { sceneOf, type Offer, type Scene } from './scene'

const PREFIX = 'ctrl+b'
const HELP = 'ctrl+b, then: n next, p previous, w pick, o orchestrator, [ scroll, d detach'
const LEAVES_PAGE = ['q', 'escape', 'ctrl+c']
const HISTORY_LINES = 10_000
/** A pause this long ends a line that was being typed. */
const TYPING_PAUSE_MS = 1500

/** On a connection of its own, since after a restart of the engine the terminal may be back before `live.engine` is. */
const callAfresh: EngineClient['call'] = async (...request) => {
  const engine = await connectIfRunning()
  if (!engine) throw new SennitError('engine-unavailable', 'The engine is not running.')
  return engine.call(...request).finally(() => engine.close())
}

/** `review` names a worktree whose set-up the user wants to read before coming back. */
export interface Departure {
  session: string | undefined
  review?: string
}

/** Decides what is shown and where each key goes. `live` is kept up to date by the caller, who then calls `refresh`. */
export function createAttachment(
  live: { engine: EngineClient; state: EngineState },
  first: string | undefined,
  leave: (departure: Departure) => void,
) {
  const display = createDisplay(callAfresh)
  let current = first
  let page: Page | undefined
  let scene: Scene | undefined
  let isPrefixed = false
  let isOver = false
  /** When the last key of an unfinished line was typed at a program. */
  let midLineAt = 0
  const sessions = () => live.state.sessions
  const depart = (review?: string) => ((isOver = true), leave({ session: current, review }))
  const attempt = (work: Promise<unknown>) => void work.catch((error) => isOver || display.notify(explain(error)))

  function refresh(): void {
    if (isOver) return
    if (sessions().length === 0) return depart()
    const session = sessions().find(({ id }) => id === current)
    scene = session && sceneOf(session, live.state.worktrees)
    display.show(page ?? scene ?? (page = picker(sessions, current, goTo)))
    // If the engine is away, the refresh that follows its return tries again.
    if (session?.unread && !page) live.engine.call('session.markRead', { session: session.id }).catch(() => null)
  }

  function open(next: Page | undefined): void {
    page = next
    refresh()
  }

  function goTo(id: string | undefined): void {
    const session = sessions().find((each) => each.id === id)
    if (!session) return
    current = id
    open(undefined)
    display.notify(`${session.name} · ctrl+b ? for keys`)
  }

  function step(by: number): void {
    goTo(sessions().at((sessions().findIndex(({ id }) => id === current) + by) % sessions().length)?.id)
  }

  function command(name: string): void {
    if (name === 'd') depart()
    else if (name === 'n' || name === 'p') step(name === 'n' ? 1 : -1)
    else if (name === 'w') open(picker(sessions, current, goTo))
    else if (name === 'o') {
      attempt(live.engine.call('orchestrator.open', {}).then(({ id }) => goTo(id)))
    } else if (name === '[' && current) {
      const reading = live.engine.call('session.logs', { session: current, lines: HISTORY_LINES })
      attempt(reading.then((text) => open(history(text))))
    } else if (name !== 'escape') display.notify(HELP)
  }

  function accept(offer: Offer | undefined): void {
    const worktree = scene?.worktree?.id
    if (offer === 'resume' && current) attempt(live.engine.call('session.resume', { session: current }))
    else if (offer === 'review') depart(worktree)
    else if (offer && worktree) attempt(live.engine.call('setup.retry', { worktree, skip: offer === 'skip' }))
  }

  function pressOnOwnScreen(name: string): void {
    if (!page) return LEAVES_PAGE.includes(name) ? depart() : accept(scene?.offers?.[name])
    if (LEAVES_PAGE.includes(name)) return scene ? open(undefined) : depart()
    page.press(name)
    refresh()
  }

  function onKeys(keys: Key[]): void {
    const forProgram: Key[] = []
    for (const key of keys) {
      if (isOver) return
      const name = key.kind === 'press' ? key.name : null
      if (name === PREFIX) isPrefixed = !isPrefixed
      if (isPrefixed && name && name !== PREFIX) {
        isPrefixed = false
        midLineAt = 0
        display.send(forProgram.splice(0))
        command(name.replace('ctrl+', ''))
      } else if (isPrefixed && (name || key.kind === 'other')) continue
      else {
        const isForProgram = !page && !scene?.banner
        // The rest of a line must not act on the banner or the picker that has replaced its program.
        const isRestOfLine = !isForProgram && Date.now() - midLineAt < TYPING_PAUSE_MS
        if (name && (isForProgram || isRestOfLine))
          midLineAt = name === 'enter' || name.startsWith('ctrl+') ? 0 : Date.now()
        if (isForProgram) forProgram.push(key)
        else if (name && !isRestOfLine) pressOnOwnScreen(name)
      }
    }
    display.send(forProgram)
  }

  return {
    refresh,
    onKeys,
    notify: display.notify,
    onResize: () => display.resize(),
    start: () => (current ? goTo(current) : refresh()),
    dispose: () => ((isOver = true), display.dispose()),
  }
}
