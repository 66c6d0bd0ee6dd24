import { z } from 'zod'
import { SennitError } from '../../shared/errors'
import type { HookFacts } from './agent'
import { claudeToolCall } from './claude-tools'
import { activityOf, requestOf } from './tool-call'

export const TURN_EVENTS = [
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
] as const

const payloadSchema = z.object({
  hook_event_name: z.string(),
  // It comes back as an argument of --resume.
  session_id: z.guid(),
  transcript_path: z.string().nullish(),
  cwd: z.string(),
  /** Set when a subagent is speaking. */
  agent_id: z.string().nullish(),
  source: z.string().nullish(),
  tool_name: z.string().default('a tool'),
  tool_input: z.unknown().optional(),
  last_assistant_message: z.string().nullish(),
  error: z.string().nullish(),
})

export function readClaudeHook(input: unknown): HookFacts {
  const parsed = payloadSchema.safeParse(input)
  if (!parsed.success) {
    throw new SennitError('invalid-input', `Not a Claude Code hook: ${z.prettifyError(parsed.error)}`)
  }
  const payload = parsed.data
  const call = () => claudeToolCall(payload.tool_name, payload.tool_input)

  // A subagent's tools are the session's work, and its dialogs block the session.
  switch (payload.hook_event_name) {
    case 'PreToolUse':
      return { activity: activityOf(call(), payload.cwd) }
    case 'PermissionRequest':
      return { request: requestOf(call(), payload.cwd) }
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return { activity: null }
  }
  if (payload.agent_id) return {}

  const conversation = { id: payload.session_id, transcript: payload.transcript_path ?? null }
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { conversation, prompted: payload.source !== 'startup' && payload.source !== 'clear' }
    case 'UserPromptSubmit':
      return { conversation, prompted: true, reply: null }
    case 'Stop':
      return { conversation, prompted: true, reply: payload.last_assistant_message ?? undefined }
    case 'StopFailure':
      return { error: payload.last_assistant_message ?? payload.error ?? undefined }
    default:
      return {}
  }
}
