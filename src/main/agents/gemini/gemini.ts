import { randomUUID } from 'node:crypto'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { SennitError } from '../../../shared/errors'
import type { Permissions } from '../../../shared/session'
import { readTextFile } from '../../platform/text-file'
import { BRIEFING_HEADING, type Agent, type Launch } from '../agent'
import { packTranscript, unpackTranscript } from '../carrying'
import { writeLaunchFile } from '../launch-file'
import { geminiConversations, hasLostBriefing, isResumable, saveStart } from './chats'
import { geminiInputBox, geminiTrustDialog } from './screen'
import { watchGemini } from './watch'

/** Gemini has no mode that judges each action, so `auto` takes the next narrower one. */
const MODES: Record<Permissions, string> = {
  plan: 'plan',
  ask: 'default',
  edits: 'auto_edit',
  auto: 'auto_edit',
  bypass: 'yolo',
}

const ownFolder = (env: Record<string, string>) => join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini')

/**
 * Gemini takes no instructions for one launch, and would ask about trusting a folder that held a GEMINI.md. It does
 * import a transcript, so a conversation starts as one that ends with the briefing.
 */
async function briefedTranscript({ conversation, stateFolder, briefing }: Launch): Promise<string> {
  const timestamp = new Date().toISOString()
  let history = JSON.stringify({ sessionId: conversation.id, projectHash: 'imported', startTime: timestamp })
  if (conversation.kind === 'fork') {
    const source = conversation.from.transcript
    if (!source) {
      throw new SennitError('not-found', 'Gemini CLI has not saved the conversation that is to be forked.', {
        hint: 'Fork it again once it has answered a prompt.',
      })
    }
    const text = readTextFile(source)
    // Given the missing path, Gemini refuses to start, as it does for any conversation that is gone.
    if (text === null) return source
    history = text.trimEnd()
  }
  const content = [{ text: `${BRIEFING_HEADING}\n${await briefing()}` }]
  const path = join(stateFolder, 'gemini-opening.jsonl')
  await writeLaunchFile(path, `${history}\n${JSON.stringify({ id: randomUUID(), timestamp, type: 'user', content })}\n`)
  return path
}

export const gemini: Agent = {
  label: 'Gemini CLI',
  command: 'gemini',
  installHint: 'Install it with: npm install -g @google/gemini-cli',
  takesModel: true,
  takesPermissions: true,
  reportsStatus: true,
  // Gemini's own limit is 40 ms, but its timer fires late on a busy machine.
  enterDelayMs: 400,
  canFork: true,
  canSleep: true,
  inputBox: geminiInputBox,
  statePaths: (env) => [ownFolder(env)],

  // A prompt given as an argument would be sent without the history, and before the folder is trusted.
  async launch(launch) {
    const { conversation, model, permissions, extraFolders, stateFolder, env, briefing } = launch
    // Gemini gives an imported conversation an id of its own.
    const id = conversation.kind === 'resume' && isResumable(conversation.transcript) ? conversation.id : null
    const opening = id ? `--resume=${id}` : `--session-file=${await briefedTranscript(launch)}`
    await saveStart(stateFolder, { folder: ownFolder(env), id, at: Date.now() })
    const args = [opening, ...extraFolders.map((folder) => `--include-directories=${folder}`)]
    if (model) args.push(`--model=${model}`)
    if (permissions) args.push(`--approval-mode=${MODES[permissions]}`)
    args.push(...launch.extraArgs)
    if (!id) return { args }
    // The hook in docs/gemini.md, which only the user can add, brings a resumed conversation's briefing up to date.
    const briefingFile = join(stateFolder, 'gemini-briefing.json')
    const hookSpecificOutput = { hookEventName: 'BeforeAgent', additionalContext: await briefing() }
    await writeLaunchFile(briefingFile, JSON.stringify({ hookSpecificOutput }))
    return { args, env: { SENNIT_GEMINI_BRIEFING: briefingFile } }
  },

  trustDialog: geminiTrustDialog,
  watch: watchGemini,
  hasLostBriefing,
  forgetsFailedPrompt: true,
  transcripts: 'gemini',
  savedConversations: (places) => geminiConversations(ownFolder(places.env), places),
  packConversation: packTranscript,
  unpackConversation: unpackTranscript,
  // It has no command that says so, and it may keep a login in the system's keychain, but it records which kind it has.
  isSignedIn: async ({ env }) =>
    Boolean(env.GEMINI_API_KEY ?? readTextFile(join(ownFolder(env), 'settings.json'))?.includes('"selectedType"')),
}
