import { writeFiles } from '../sandbox'
import { geminiApi } from './gemini-api'

function toolCall(step) {
  if (step.tool) return { name: `mcp_sennit_${step.tool}`, args: step.input ?? {} }
  if (step.presentPlan) return { name: 'exit_plan_mode', args: { plan_filename: step.presentPlan } }
  if (step.run) return { name: 'run_shell_command', args: { command: step.run, is_background: step.background } }
  if (step.read) return { name: 'read_file', args: { file_path: step.read } }
  if (step.write) return { name: 'write_file', args: { file_path: step.write, content: step.content } }
  const options = step.options.map((label) => ({ label, description: `Choose ${label}` }))
  return {
    name: 'ask_user',
    args: { questions: [{ question: step.ask, header: 'Question', type: 'choice', options }] },
  }
}

export const geminiCli = {
  api: geminiApi(toolCall),

  /** A worktree does not inherit its repository's trust, so with any `trusted` the whole sandbox is. */
  prepare(sandbox, { modelUrl, trusted }) {
    writeFiles(sandbox.home, {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        // Its default has a second model choose one for each prompt.
        model: { name: 'gemini-2.5-pro' },
      }),
      '.gemini/trustedFolders.json': JSON.stringify(
        Object.fromEntries(trusted.flatMap((path) => [sandbox.root, path]).map((path) => [path, 'TRUST_FOLDER'])),
      ),
    })
    return { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: modelUrl }
  },
}
