import type { Agent } from './agent'

export const opencode: Agent = {
  label: 'OpenCode',
  command: 'opencode',
  installHint: 'Install it with: npm install -g opencode-ai',
  takesModel: false,
  takesPermissions: false,
  launch: () => ({ args: [], typePrompt: true }),
}
