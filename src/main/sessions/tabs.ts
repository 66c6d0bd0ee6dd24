import { basename } from 'node:path'
import { SennitError } from '../../shared/errors'
import type { Tab } from '../../shared/session'
import { newId } from '../platform/ids'
import { logFailure } from '../platform/log'
import type { Platform } from '../platform/platform'
import type { Terminals } from '../terminals/terminals'
import { freshName } from '../worktrees/fresh-name'
import type { SessionRecord } from './record'
import type { SessionStore } from './store'
import { sessionVariables } from './variables'

const MAX_TABS = 20

/** Shells beside a session's agent. A tab's terminal is named `<session id>-<tab id>`. */
export function createTabs({
  store,
  terminals,
  environment,
}: Platform & { store: SessionStore; terminals: Terminals }) {
  async function close(terminal: string): Promise<void> {
    const owner = store.byId(terminal.split('-')[0] ?? '')
    if (!owner?.tabs.some((tab) => tab.terminal === terminal)) return
    store.update(owner.id, (session) => ({ ...session, tabs: session.tabs.filter((tab) => tab.terminal !== terminal) }))
    await terminals.remove(terminal)
  }

  /** Drops the tabs whose shells ended while the engine or the host was away. */
  async function catchUp(): Promise<void> {
    const tabs = store.all().flatMap((session) => session.tabs)
    const alive = new Set((await terminals.list()).filter(({ exit }) => !exit).map(({ id }) => id))
    await Promise.all(tabs.filter(({ terminal }) => !alive.has(terminal)).map(({ terminal }) => close(terminal)))
  }

  terminals.onChange(({ id, exit }) => void (exit && close(id).catch(logFailure('Closing a tab'))))
  terminals.onHostReplaced(() => void catchUp().catch(logFailure('Closing tabs')))

  return {
    close,
    catchUp,

    async open(session: SessionRecord): Promise<Tab> {
      if (session.tabs.length >= MAX_TABS) {
        throw new SennitError('limit', `${session.name} already has ${MAX_TABS} tabs.`, { hint: 'Close one first.' })
      }
      const title = freshName(basename(environment.shell), (option) => session.tabs.some((tab) => tab.title === option))
      const tab: Tab = { terminal: `${session.id}-${newId()}`, kind: 'shell', title }
      // A person types here, so it gets no token: it acts as the user, not as the agent.
      const env = await environment.forChild(sessionVariables(session))
      const { shell: command } = environment
      await terminals.spawn({ id: tab.terminal, run: newId(), command, args: [], cwd: session.worktreePath, env })
      store.update(session.id, (current) => ({ ...current, tabs: [...current.tabs, tab] }))
      return tab
    },
  }
}
