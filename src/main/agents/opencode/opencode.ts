import { mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { z } from 'zod'
import type { Permissions } from '../../../shared/session'
import type { Agent, Launch } from '../agent'
import { unpackTranscript } from '../carrying'
import { writeLaunchFile } from '../launch-file'
import { copyConversation, packConversation } from './fork'
import { opencodeConversations } from './saved'
import { opencodeInputBox } from './screen'
import { reserveServer } from './server'
import { watchOpencode } from './watch'

const OUTWARD = { bash: 'ask', webfetch: 'ask', websearch: 'ask' }

/** OpenCode allows nearly everything unless told to ask. It cannot judge each action, so `auto` is as `edits`. */
const RULES: Record<Permissions, object> = {
  plan: { ...OUTWARD, edit: 'deny' },
  ask: { ...OUTWARD, edit: 'ask' },
  edits: OUTWARD,
  auto: OUTWARD,
  bypass: {},
}

const OWN_FOLDERS = {
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
  // OpenCode installs its plugins there at each start.
  XDG_CONFIG_HOME: '.config',
}

const statePaths = (env: Record<string, string>) =>
  Object.entries(OWN_FOLDERS).map(([name, usual]) => join(env[name] || join(env.HOME || homedir(), usual), 'opencode'))

/** OpenCode merges these over the rules in the user's config. */
function permissionVariable({ permissions, extraFolders, env }: Launch): Record<string, string> {
  if (!permissions && extraFolders.length === 0) return {}
  const allowed = Object.fromEntries(extraFolders.map((folder) => [join(folder, '*'), 'allow']))
  const inherited: unknown = JSON.parse(env.OPENCODE_PERMISSION || '{}')
  const folders = extraFolders.length > 0 && { external_directory: allowed }
  return {
    OPENCODE_PERMISSION: JSON.stringify(Object.assign({}, folders, inherited, permissions && RULES[permissions])),
  }
}

const inheritedConfig = z.looseObject({
  mcp: z.looseObject({}).optional(),
  instructions: z.array(z.string()).default([]),
})

/** Sennit's tools and the session's briefing. OpenCode merges this over the user's config. */
async function launchConfig(launch: Launch): Promise<string> {
  const briefing = join(launch.stateFolder, 'briefing.md')
  await writeLaunchFile(briefing, await launch.briefing())
  const config = inheritedConfig.parse(JSON.parse(launch.env.OPENCODE_CONFIG_CONTENT || '{}'))
  const sennit = {
    type: 'remote',
    url: launch.mcpUrl,
    oauth: false,
    headers: { Authorization: 'Bearer {env:SENNIT_TOKEN}' },
  }
  return JSON.stringify({ ...config, mcp: { ...config.mcp, sennit }, instructions: [...config.instructions, briefing] })
}

async function conversationToOpen(launch: Launch): Promise<string | undefined> {
  const { conversation } = launch
  if (conversation.kind !== 'fork') return conversation.kind === 'resume' ? conversation.id : undefined
  // OpenCode refuses an original that is gone, as it refuses to resume one.
  return (await copyConversation(conversation.from.id, launch)) ?? conversation.from.id
}

export const opencode: Agent = {
  label: 'OpenCode',
  command: 'opencode',
  installHint: 'Install it with: npm install -g opencode-ai',
  takesModel: true,
  takesPermissions: true,
  reportsStatus: true,
  // Its input box takes the focus back some time after a menu has closed, so a paste has to be seen there.
  enterDelayMs: 50,
  canFork: true,
  canSleep: true,
  inputBox: opencodeInputBox,
  statePaths,

  async launch(launch) {
    const { model, permissions, stateFolder } = launch
    // On its first run OpenCode makes its folders itself, which it cannot do as a mirror.
    if (launch.readOnly) await Promise.all(statePaths(launch.env).map((path) => mkdir(path, { recursive: true })))
    const conversationId = await conversationToOpen(launch)
    const server = await reserveServer(stateFolder)
    const args = [...server.args]
    if (conversationId) args.push(`--session=${conversationId}`)
    if (model) args.push(`--model=${model}`)
    if (permissions === 'bypass') args.push('--auto')
    args.push(...launch.extraArgs)
    return {
      args,
      conversationId,
      env: { ...server.env, ...permissionVariable(launch), OPENCODE_CONFIG_CONTENT: await launchConfig(launch) },
    }
  },

  watch: watchOpencode,
  transcripts: 'opencode',
  keepsNoScrollback: true,
  savedConversations: async ({ env }) => opencodeConversations(join(statePaths(env)[0] ?? '', 'opencode.db')),
  packConversation,
  unpackConversation: unpackTranscript,
}
