import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { SennitError } from '../../../shared/errors'
import { runTerminal } from '../../../shared/project'
import type { Session, Tab } from '../../../shared/session'
import { newId } from '../../platform/ids'
import { keyedQueue } from '../../platform/keyed-queue'
import { freshName } from '../../worktrees/fresh-name'
import { refusalOf } from '../../worktrees/setup/commands'
import { scriptProgram } from '../../worktrees/setup/script'
import { sessionVariables } from '../launch/variables'
import { startFolderOf } from '../record'
import type { Uses } from '../uses'

const MAX_TABS = 20

type Needs = Uses<'events' | 'environment' | 'lifetime' | 'store' | 'terminals' | 'worktrees' | 'setup'>

export type Tabs = ReturnType<typeof createTabs>

/**
 * The terminals beside a session's agent. A shell's is named `<session id>-<tab id>`, and goes when the shell ends.
 * That of the `run` command is shared by the sessions of a worktree, and stays when the command ends.
 */
export function createTabs({ events, environment, lifetime, store, terminals, worktrees, setup }: Needs) {
  const inOrder = keyedQueue()

  function markRunEnded(worktreeId: string, ended: boolean): void {
    const mark = (tab: Tab) => (tab.kind === 'run' ? { ...tab, ended } : tab)
    for (const { id } of store.inWorktree(worktreeId))
      store.update(id, (session) => ({ ...session, tabs: session.tabs.map(mark) }))
  }

  function runCommandOf({ name, repo, worktreeId, worktreePath: path }: Session): string {
    const found = repo ? setup.commands.read({ repo, path }, ['run']) : null
    if (found?.obstacle) throw refusalOf(found.obstacle, name)
    if (!found?.commands.run) {
      throw new SennitError('not-found', `There is no run command for ${repo ?? path}.`, {
        hint: "Set `run` in the repository's sennit.toml, or under its [[repos]] in config.toml.",
      })
    }
    if (worktrees.get(worktreeId).setup) {
      throw new SennitError('conflict', `The worktree of ${name} is not set up yet.`, {
        hint: 'Let its set-up finish first.',
      })
    }
    return found.commands.run
  }

  async function startRun(session: Session, terminal: string): Promise<void> {
    const text = runCommandOf(session)
    const variables = await sessionVariables(setup, { ...session, dir: undefined })
    const script = {
      text,
      cwd: session.worktreePath,
      variables,
      heading: `Running with SENNIT_PORT=${variables.SENNIT_PORT}`,
    }
    // What the last run left behind may still hold the ports.
    await terminals.stop(terminal)
    await terminals.spawn({ id: terminal, run: newId(), ...(await scriptProgram(environment, [script])) })
  }

  async function close(terminal: string, candidates = store.all()): Promise<void> {
    const owners = candidates.filter(({ tabs }) => tabs.some((tab) => tab.terminal === terminal))
    for (const { id } of owners) {
      store.update(id, (session) => ({ ...session, tabs: session.tabs.filter((tab) => tab.terminal !== terminal) }))
    }
    if (owners.length > 0) await terminals.remove(terminal)
  }

  /** Deals with the tabs whose programs ended while the engine or the host was away. */
  async function catchUp(): Promise<void> {
    const tabs = store.all().flatMap(({ tabs: own, worktreeId }) => own.map((tab) => ({ ...tab, worktreeId })))
    const alive = new Set((await terminals.list()).filter(({ exit }) => !exit).map(({ id }) => id))
    for (const { kind, terminal, worktreeId } of tabs.filter((tab) => !alive.has(tab.terminal))) {
      if (kind === 'run') markRunEnded(worktreeId, true)
      else await close(terminal)
    }
  }

  async function noteExit(terminal: string): Promise<void> {
    if (terminal.startsWith(runTerminal(''))) return markRunEnded(terminal.slice(runTerminal('').length), true)
    const owner = store.byId(terminal.split('-')[0] ?? '')
    if (owner) await close(terminal, [owner])
  }

  events.onLocal('terminal:changed', ({ id, exit }) => exit && noteExit(id), lifetime)
  events.onLocal('host:back', catchUp, lifetime)

  return {
    close,
    catchUp,

    /** Starts the worktree's `run` command unless it is running. */
    run: (session: Session): Promise<Tab> =>
      inOrder(session.worktreeId, async () => {
        const terminal = runTerminal(session.worktreeId)
        const isRunning = async () => (await terminals.list()).some(({ id, exit }) => id === terminal && !exit)
        if (!(await isRunning())) await startRun(session, terminal)
        const tab: Tab = { terminal, kind: 'run', title: 'run', ended: false }
        store.update(session.id, (current) =>
          current.tabs.some(({ kind }) => kind === 'run') ? current : { ...current, tabs: [...current.tabs, tab] },
        )
        markRunEnded(session.worktreeId, false)
        // Its exit may have come before the tab was there to take note.
        if (await isRunning()) return tab
        markRunEnded(session.worktreeId, true)
        return { ...tab, ended: true }
      }),

    async open(session: Session): Promise<Tab> {
      if (session.tabs.length >= MAX_TABS) {
        throw new SennitError('limit', `${session.name} already has ${MAX_TABS} tabs.`, { hint: 'Close one first.' })
      }
      const title = freshName(basename(environment.shell), (option) => session.tabs.some((tab) => tab.title === option))
      const tab: Tab = { terminal: `${session.id}-${newId()}`, kind: 'shell', title }
      // A person types here, so it gets no token: it acts as the user, not as the agent.
      const env = await environment.forChild(await sessionVariables(setup, session))
      const { shell: command } = environment
      const cwd = existsSync(startFolderOf(session)) ? startFolderOf(session) : session.worktreePath
      await terminals.spawn({ id: tab.terminal, run: newId(), command, args: [], cwd, env })
      store.update(session.id, (current) => ({ ...current, tabs: [...current.tabs, tab] }))
      return tab
    },
  }
}
