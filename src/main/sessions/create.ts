import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { ValidInput } from '../../shared/contract'
import { SennitError } from '../../shared/errors'
import { nameProblem } from '../../shared/session'
import type { Agents } from '../agents/catalog'
import type { Caller } from '../platform/handlers'
import { newId, newToken } from '../platform/ids'
import type { Platform } from '../platform/platform'
import type { Terminals } from '../terminals/terminals'
import { freshName } from '../worktrees/fresh-name'
import type { Projects } from '../worktrees/projects'
import type { Worktrees } from '../worktrees/worktrees'
import { checkDelegation } from './delegation'
import type { Launcher } from './launcher'
import { nameFromPrompt } from './names'
import { excerpt, type SessionRecord } from './record'
import type { SessionStore } from './store'

interface Services extends Platform {
  store: SessionStore
  projects: Projects
  worktrees: Worktrees
  agents: Agents
  launcher: Launcher
  terminals: Terminals
}

type Request = ValidInput<'session.create'>

export function sessionCreator({ config, paths, store, projects, worktrees, agents, launcher, terminals }: Services) {
  /** Names of sessions that are being made and have no row yet. */
  const reserved = new Set<string>()
  const isTaken = (name: string) => reserved.has(name.toLowerCase()) || store.find(name) !== undefined

  function chooseName({ name, prompt }: Request, agent: string): string {
    if (name === undefined) {
      const options = [nameFromPrompt(prompt ?? ''), agent]
      return freshName(options.find((option) => option && !nameProblem(option)) ?? 'session', isTaken)
    }
    if (!isTaken(name)) return name
    throw new SennitError('conflict', `A session called "${name}" already exists.`, {
      hint: `Pick another name, such as ${freshName(name, isTaken)}.`,
    })
  }

  /** Everything that can be refused before anything is made. */
  async function check(request: Request, caller: Caller) {
    const parent = caller.session ? store.byId(caller.session) : undefined
    const { name: agentName, agent } = agents.named(request.agent ?? config.current().default_agent)
    const permissions = request.permissions ?? parent?.permissions ?? null
    if (caller.kind === 'agent') checkDelegation(parent?.permissions ?? null, { agent, permissions })
    if (request.model && !agent.takesModel) {
      throw new SennitError('invalid-input', `${agent.label} takes no model.`, {
        hint: `Leave the model out, or set model_args under [agents.${agentName}] in config.toml.`,
      })
    }
    const reference = request.repo ?? parent?.repo
    if (!reference)
      throw new SennitError('invalid-input', 'No repository was named.', { hint: 'Name one with --repo.' })
    const [repo] = await Promise.all([projects.locate(reference), agents.locate(agent)])
    return { repo, agent: agentName, permissions, parent: parent?.id ?? null, model: request.model ?? null }
  }

  return async function create(request: Request, caller: Caller): Promise<SessionRecord> {
    const choices = await check(request, caller)
    const name = chooseName(request, choices.agent)
    const prompt = request.prompt?.trim() ? request.prompt : null
    reserved.add(name.toLowerCase())
    try {
      const { worktree, undo } = await worktrees.create({ repo: choices.repo, name, base: request.base })
      const now = new Date().toISOString()
      const session: SessionRecord = {
        id: newId(),
        name,
        ...choices,
        status: prompt ? 'running' : 'idle',
        attention: null,
        finished: false,
        stopReason: null,
        summary: null,
        activity: null,
        prompt: excerpt(prompt),
        lastReply: null,
        projectId: worktree.projectId,
        worktreeId: worktree.id,
        worktreePath: worktree.path,
        branch: worktree.branch,
        pid: null,
        exitCode: null,
        tabs: [],
        createdAt: now,
        changedAt: now,
        inner: {
          token: newToken(),
          run: null,
          conversation: { id: '', transcript: null, started: false },
          unsentPrompt: prompt,
          fullReply: null,
        },
      }
      try {
        store.add(session)
        return await launcher.start(session.id)
      } catch (error) {
        store.remove(session)
        await Promise.all([undo(), terminals.remove(session.id)])
        await rm(join(paths.sessions, session.id), { recursive: true, force: true })
        throw error
      }
    } finally {
      reserved.delete(name.toLowerCase())
    }
  }
}
