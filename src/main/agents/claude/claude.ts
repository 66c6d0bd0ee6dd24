import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { PROMPT_HOOK_SECONDS } from '../../../shared/prompt-hook'
import type { Permissions } from '../../../shared/session'
import type { Agent, Launch } from '../agent'
import { readHookPayload } from '../hook-payload'
import { addContext, decide } from '../hook-replies'
import { packTranscript, signedInBy, unpackTranscript } from '../carrying'
import { writeLaunchFile } from '../launch-file'
import { claudeConversations, transcriptsFolderOf } from './saved'
import { claudeInputBox, claudeScreenStatus, LIMIT_MENU } from './screen'
import { claudePlanUse, statusLine } from './status-line'
import { CLAUDE_TOOLS } from './tools'
import { claudeKeptPrompt } from './transcript'
import { claudeTrustDialog, claudeTrusts } from './trust'

const MODES: Record<Permissions, string> = {
  plan: 'plan',
  ask: 'manual',
  edits: 'acceptEdits',
  auto: 'auto',
  bypass: 'bypassPermissions',
}

const TURN_EVENTS = [
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
] as const

/** Claude waits for each hook, so a stuck engine may delay it this long and no longer. */
const HOOK_TIMEOUT_SECONDS = 5
/** Claude shows its dialog while this hook waits, and takes the first answer, so the wait holds nothing up. */
const ANSWER_TIMEOUT_SECONDS = 7 * 86_400

const OWN_WORKTREE = /^.*\/\.claude\/worktrees\/[^/]+/
/** A subagent may have a worktree too, whose result it hands back. */
const mainThreadHook = z.object({ cwd: z.string(), agent_id: z.null().optional() })

/** Claude merges these hooks with the user's own, and reads the token from its environment. */
function settings(launch: Launch): object {
  const { hookUrl, hookCommand, extraFolders } = launch
  const post = {
    type: 'http',
    url: hookUrl,
    headers: { Authorization: 'Bearer $SENNIT_TOKEN' },
    allowedEnvVars: ['SENNIT_TOKEN'],
    timeout: HOOK_TIMEOUT_SECONDS,
  }
  return {
    // Sennit continues paused sessions a few at a time, and Claude's own continuing would double that.
    autoContinueAtUsageLimit: false,
    statusLine: statusLine(launch),
    permissions: {
      allow: ['mcp__sennit'],
      // Work in a worktree of Claude's own would be missing from the session's changes, checkpoints and landing.
      deny: ['EnterWorktree'],
      // Unlike `--add-dir`, these folders bring up no dialog at each launch.
      additionalDirectories: extraFolders,
    },
    hooks: {
      // The one event that Claude does not send over HTTP.
      SessionStart: [{ hooks: [{ type: 'command', command: hookCommand, timeout: HOOK_TIMEOUT_SECONDS }] }],
      ...Object.fromEntries(TURN_EVENTS.map((event) => [event, [{ hooks: [post] }]])),
      UserPromptSubmit: [{ hooks: [{ ...post, timeout: PROMPT_HOOK_SECONDS }] }],
      PermissionRequest: [{ hooks: [{ ...post, timeout: ANSWER_TIMEOUT_SECONDS }] }],
    },
  }
}

export const claude: Agent = {
  label: 'Claude Code',
  command: 'claude',
  installHint: 'Install it with: npm install -g @anthropic-ai/claude-code',
  inputBox: claudeInputBox,
  mentionOf: (path) => `@"${path}"`,
  stashKey: '\x13',
  oldestVersion: '2.1.200',
  takesModel: true,
  takesPermissions: true,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  reportsStatus: true,
  pastesByLine: true,
  canFork: true,
  canSleep: true,

  async launch(launch) {
    const { conversation, model, effort, permissions, prompt, sharedFolder, stateFolder } = launch
    if (sharedFolder && !claudeTrusts(launch)) return { args: ['--', '/exit'], asksTrustIn: sharedFolder }
    const settingsFile = join(stateFolder, 'claude-settings.json')
    await writeLaunchFile(settingsFile, JSON.stringify(settings(launch)))
    const server = { type: 'http', url: launch.mcpUrl, headers: { Authorization: 'Bearer ${SENNIT_TOKEN}' } }
    const args = [
      ...(launch.withoutTools ? [] : [`--mcp-config=${JSON.stringify({ mcpServers: { sennit: server } })}`]),
      '--settings',
      settingsFile,
      conversation.kind === 'resume' ? '--resume' : '--session-id',
      conversation.id,
    ]
    if (conversation.kind === 'fork') args.push('--resume', conversation.from.id, '--fork-session')
    if (model) args.push(`--model=${model}`)
    if (effort) args.push(`--effort=${effort}`)
    if (permissions) args.push('--permission-mode', MODES[permissions])
    args.push(...launch.extraArgs)
    // Even after `--`, a lone word such as "update" would run Claude's subcommand of that name.
    if (prompt) args.push('--', /\s/.test(prompt) ? prompt : `${prompt} `)
    return { args }
  },

  // A policy can come from a file, a device profile or the organisation's server, so only Claude knows of it for sure.
  toolsRefusal: /enterprise MCP config|disableSideloadFlags/,
  trustDialog: claudeTrustDialog,
  ownWorktreeIn: (payload) => OWN_WORKTREE.exec(mainThreadHook.safeParse(payload).data?.cwd ?? '')?.[0],
  statePaths: ({ CLAUDE_CONFIG_DIR: own, HOME = '' }) =>
    own ? [own] : [join(HOME, '.claude'), join(HOME, '.claude.json')],
  readHook(payload) {
    const facts = readHookPayload({ label: 'Claude Code', tools: CLAUDE_TOOLS }, payload)
    // A fork is written to disk only with its first prompt, and cannot be resumed before that.
    const isUnwritten = facts.moment === 'start' && facts.prompted && !existsSync(facts.conversation?.transcript ?? '')
    return isUnwritten ? { ...facts, prompted: undefined } : facts
  },
  screenStatus: claudeScreenStatus,
  addContext,
  keptPrompt: claudeKeptPrompt,
  decide: (payload, answer) => decide(payload, answer, answer.goesOnWith && MODES[answer.goesOnWith]),
  asksWhileHookWaits: true,
  limitMenu: LIMIT_MENU,
  transcripts: 'claude',
  keepsNoScrollback: true,
  savedConversations: claudeConversations,
  planUse: claudePlanUse,
  packConversation: packTranscript,
  unpackConversation: (conversation, place) => unpackTranscript(conversation, place, transcriptsFolderOf(place)),
  isSignedIn: signedInBy('auth', 'status'),
}
