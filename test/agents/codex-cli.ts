import { writeFiles } from '../sandbox'
import { responsesApi } from './responses-api'

const call = (name, input) => ({ type: 'function_call', name, arguments: JSON.stringify(input) })
const marked = (sign, text) => text.trimEnd().replaceAll(/^/gm, sign)
const patch = (body) => ({
  type: 'custom_tool_call',
  name: 'apply_patch',
  input: `*** Begin Patch\n${body}\n*** End Patch`,
})

/** A command runs in Codex's sandbox without asking, unless its step says `escalate`. With `goOn`, a question does not block. */
function toolCall(step) {
  if (step.tool) return { ...call(step.tool, step.input ?? {}), namespace: 'mcp__sennit' }
  if (step.delegate) return { ...call('spawn_agent', { message: step.delegate }), namespace: 'multi_agent_v1' }
  const escalation = step.escalate && { sandbox_permissions: 'require_escalated', justification: 'It needs more' }
  if (step.run) return call('exec_command', { cmd: step.run, yield_time_ms: 30_000, ...escalation })
  if (step.read) return call('exec_command', { cmd: `cat '${step.read}'` })
  if (step.write) return patch(`*** Add File: ${step.write}\n${marked('+', step.content)}`)
  if (step.edit)
    return patch(`*** Update File: ${step.edit}\n@@\n${marked('-', step.before)}\n${marked('+', step.after)}`)
  if (step.goOn) return call('request_user_input_async', { questions: [{ title: step.ask, options: step.options }] })
  const options = step.options.map((label) => ({ label, description: `Choose ${label}` }))
  return call('request_user_input', { questions: [{ id: 'only', header: 'Question', question: step.ask, options }] })
}

export const codexCli = {
  api: responsesApi(toolCall),

  /** Writes the first-run answers to the scratch HOME, and returns the variables the CLI needs. */
  prepare(sandbox, { modelUrl, trusted }) {
    const config = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[features]
default_mode_request_user_input = true

# Codex would note these itself at its first start.
[tui]
screen_reader_detection_done = true
model_availability_nux = { "gpt-6.1-sol" = 99 }

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

${trusted.map((path) => `[projects."${path}"]\ntrust_level = "trusted"\n`).join('\n')}
# The whole test lies under /tmp, which the sandbox would otherwise leave writable.
[sandbox_workspace_write]
exclude_slash_tmp = true
`
    writeFiles(sandbox.home, { '.codex/config.toml': config })
    return { SCRIPTED_KEY: 'dummy' }
  },
}
