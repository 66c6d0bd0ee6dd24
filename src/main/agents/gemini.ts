import type { Agent } from './agent'

export const gemini: Agent = {
  label: 'Gemini CLI',
  command: 'gemini',
  installHint: 'Install it with: npm install -g @google/gemini-cli',
  takesModel: false,
  takesPermissions: false,
  launch: () => ({ args: [], typePrompt: true }),
}
