import type { Agent, Launch } from '../agent'
import { signedInBy } from '../carrying'
import { addContext, decide } from '../hook-replies'
import { hookArguments, readCodexHook } from './hooks'
import { codexConversations, packRollouts, unpackRollouts } from './rollouts'
import { codexHome, sandboxAllowsEdits, sandboxArguments } from './sandbox'
import { codexInputBox, codexScreenStatus, codexTrustDialog, LIMIT_MENU, showsDenial } from './screen'

function conversationArguments(conversation: Launch['conversation']): string[] {
  if (conversation.kind === 'new') return []
  if (conversation.kind === 'fork') return ['fork', conversation.from.id]
  // Codex chooses the id, and only a hook tells it. With hooks turned off, the user picks from Codex's list.
  return conversation.transcript ? ['resume', conversation.id] : ['resume']
}

export const codex: Agent = {
  label: 'Codex',
  command: 'codex',
  installHint: 'Install it with: npm install -g @openai/codex',
  oldestVersion: '0.156.0',
  takesModel: true,
  takesPermissions: true,
  efforts: ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'],
  reportsStatus: true,
  exitsSlowly: true,
  canFork: true,
  canSleep: true,
  hasOwnSandbox: true,
  sandboxAllowsEdits,
  inputBox: codexInputBox,
  // Ctrl+C moves a draft to the history. The space is there because on an empty box it would interrupt or quit.
  clearDraftKeys: '\x1b[200~ \x1b[201~\x03',
  statePaths: (env) => [codexHome(env)],

  async launch(launch) {
    const { conversation, cwd, hookCommand, model, effort, prompt } = launch
    const args = [
      ...conversationArguments(conversation),
      // The shared daemon would outlive the session, and run its hooks with another's token.
      '--no-daemon',
      // Otherwise a fork offers to go on in the old folder.
      `--cd=${cwd}`,
      ...hookArguments(hookCommand),
      '-c',
      `mcp_servers.sennit={url="${launch.mcpUrl}",bearer_token_env_var="SENNIT_TOKEN",default_tools_approval_mode="approve"}`,
      ...(await sandboxArguments(launch)),
    ]
    if (model) args.push(`--model=${model}`)
    if (effort) args.push('-c', `model_reasoning_effort=${JSON.stringify(effort)}`)
    // A comma separates the paths in this option.
    for (const path of launch.attachments) if (/^[^,]*\.(png|jpe?g|gif|webp)$/i.test(path)) args.push(`--image=${path}`)
    args.push(...launch.extraArgs)
    if (prompt) args.push('--', prompt)
    return { args }
  },

  trustDialog: codexTrustDialog,
  readHook: readCodexHook,
  screenStatus: codexScreenStatus,
  addContext: (moment, text) =>
    moment === 'turn-end' ? { decision: 'block', reason: text } : addContext(moment, text),
  decide,
  picksByDigit: true,
  showsDenial,
  limitMenu: LIMIT_MENU,
  transcripts: 'codex',
  keepsNoScrollback: true,
  savedConversations: (places) => codexConversations(codexHome(places.env), places),
  packConversation: (conversation, place) => packRollouts(codexHome(place.env), conversation, place),
  unpackConversation: (conversation, place) => unpackRollouts(codexHome(place.env), conversation, place),
  isSignedIn: signedInBy('login', 'status'),
}
