import type { Agent } from './agent'

export const codex: Agent = {
  label: 'Codex',
  command: 'codex',
  installHint: 'Install it with: npm install -g @openai/codex',
  takesModel: false,
  takesPermissions: false,
  launch: () => ({ args: [], typePrompt: true }),
}
