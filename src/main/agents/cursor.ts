import type { Agent } from './agent'

/** A plain preset that has never been run: status comes from its output, and a resume starts afresh. */
export const cursor: Agent = {
  label: 'Cursor (untested)',
  command: 'cursor-agent',
  installHint: 'Install it from https://cursor.com/cli.',
  takesModel: true,
  takesPermissions: false,
  launch: ({ model, prompt }) => ({
    args: [...(model ? [`--model=${model}`] : []), ...(prompt ? ['--', prompt] : [])],
  }),
}
