import { randomUUID } from 'node:crypto'
import { mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { SennitError } from '../../../shared/errors'
import { actsAsUser } from '../../../shared/session'
import type { Agent, Launch } from '../../agents/agent'
import { writeLaunchFile } from '../../agents/launch-file'
import { isInside, realPathOf } from '../../platform/inside'
import { privateFolder } from '../../platform/paths'
import { sessionFileIn, withSessionFile } from '../../platform/session-file'
import { shellQuote } from '../../platform/shell-quote'
import { attachmentsFolder, attachmentsOf } from '../attachments'
import { confine, type ConfineNeeds, type Program } from '../mirror/confine'
import { startFolderOf, type SessionRecord } from '../record'
import type { Uses } from '../uses'
import { manifestPath, sessionVariables, withDirectLoopback } from './variables'

/** What a launch leaves out because the one just before it failed or only asked about trust. */
export interface Omissions {
  tools?: boolean
  trustQuestion?: boolean
}

/** A conversation with nothing in it cannot be resumed, and its id cannot be used again. */
function conversationOf({ inner: { conversation, forkedConversation } }: SessionRecord): Launch['conversation'] {
  if (conversation.started) return { kind: 'resume', id: conversation.id, transcript: conversation.transcript }
  const id = randomUUID()
  return forkedConversation ? { kind: 'fork', id, from: forkedConversation } : { kind: 'new', id }
}

async function findingItsSession(program: Program, folder: string): Promise<Program> {
  const { text, env } = withSessionFile(program.env, folder)
  await writeLaunchFile(sessionFileIn(folder), text)
  return { ...program, env }
}

/** Agents find a conversation by its folder, so one that has been removed or renamed is made again. */
async function readyStartFolder(session: SessionRecord): Promise<string> {
  const { name, dir, worktreePath } = session
  const folder = startFolderOf(session)
  if (!dir) return folder
  // An agent may write wherever it starts, and could have put a link in the folder's place.
  if (!isInside(realPathOf(folder), realPathOf(worktreePath)))
    throw new SennitError('forbidden', `The folder ${dir} of ${name} now leads out of its worktree.`, {
      hint: 'Remove that link.',
    })
  await mkdir(folder, { recursive: true })
  return folder
}

/** A shell loads its `.envrc` itself, and a mirror is not to have its secrets. */
export const takesEnvrc = ({ isShell, mirrorOf }: SessionRecord) => !isShell && !mirrorOf

type Needs = ConfineNeeds & Uses<'agents' | 'worktrees' | 'setup' | 'briefing' | 'origin'>

export type PlanLaunch = (session: SessionRecord, agent: Agent, omit?: Omissions) => ReturnType<typeof planLaunch>

/** What to run for a session, and the conversation it will then be in. */
export async function planLaunch(needs: Needs, session: SessionRecord, agent: Agent, omit: Omissions = {}) {
  const { environment, paths, agents, worktrees, setup, briefing, origin } = needs
  const { id, model, permissions, inner } = session
  const cwd = await readyStartFolder(session)
  const command = await agents.locate(agent)
  const hookUrl = `${origin}/hook`
  const variables = await environment.forChild({
    ...(await sessionVariables(setup, session)),
    SENNIT_TOKEN: inner.token,
    SENNIT_HOOK_URL: hookUrl,
    ...(session.origin?.scenario && { SENNIT_SCENARIO_MANIFEST: manifestPath(paths, id) }),
  })
  const env = withDirectLoopback(
    takesEnvrc(session) ? await worktrees.envrc.applyTo(session.worktreeId, variables) : variables,
  )
  const conversation = conversationOf(session)
  const included = session.includes.map(({ path }) => path)
  const linked = session.links.flatMap(({ worktreeId, write }) => (write && worktrees.byId(worktreeId)?.path) || [])
  const attached = attachmentsOf(paths, id)
  const own = [
    ...(session.dir ? [session.worktreePath] : []),
    ...(attached.length > 0 ? [attachmentsFolder(paths, id)] : []),
  ]
  const extraFolders = [...own, ...included, ...linked]
  const stateFolder = privateFolder(join(paths.sessions, id))
  const isScratch = worktrees.get(session.worktreeId).kind === 'scratch' && !session.mirrorOf
  const plan = await agent.launch({
    command,
    cwd,
    sharedFolder: isScratch && !omit.trustQuestion ? dirname(session.worktreePath) : null,
    prompt: inner.unsentPrompt,
    attachments: attached.filter((path) => inner.unsentPrompt?.includes(path)),
    model,
    effort: session.effort ?? null,
    permissions,
    extraArgs: inner.args ?? [],
    conversation,
    extraFolders,
    readOnly: session.mirrorOf !== null,
    hookUrl,
    mcpUrl: `${origin}/mcp`,
    withoutTools: omit.tools ?? false,
    briefing: () => briefing(session),
    hookCommand: `${shellQuote(join(paths.bin, 'sennit'))} hook`,
    stateFolder,
    env,
  })
  const plain: Program = { command, args: plan.args, cwd: plan.asksTrustIn ?? cwd, env: { ...env, ...plan.env } }
  const program = session.mirrorOf ? await confine(needs, session, agent, plain) : plain
  return {
    program: actsAsUser(session) ? program : await findingItsSession(program, stateFolder),
    conversation: inner.conversation.started
      ? inner.conversation
      : { id: plan.conversationId ?? conversation.id, transcript: null, started: false },
    typePrompt: plan.typePrompt,
    asksTrust: plan.asksTrustIn !== undefined,
  }
}
