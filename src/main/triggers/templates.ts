import type { Session } from '../../shared/session'

export const TEMPLATE_NAMES = [
  'session_name',
  'worktree_path',
  'repo',
  'branch',
  'changed_files',
  'date',
  'time',
  'trigger_name',
  'task',
  'status',
]

/** `${HOME}` is the shell's. */
export const PLACEHOLDER = /(?<!\$)\{(\w+)\}/g

/** More names would only push a prompt's own words out of sight. */
const MOST_FILES_IN_TEXT = 50

/** What set a run off. */
export interface Firing {
  cause: string
  session?: Session
  repo?: string
  files?: string[]
  task?: string
  status?: string
}

export type Values = Record<string, string>

export function valuesOf(
  trigger: string,
  { session, repo, files = [], task, status }: Firing,
  now: Date,
  timeZone?: string,
): Values {
  const more = files.length > MOST_FILES_IN_TEXT ? ` and ${files.length - MOST_FILES_IN_TEXT} more` : ''
  // Swedish writes dates as ISO does.
  const [date = '', time = ''] = now.toLocaleString('sv', { timeZone }).split(' ')
  return {
    session_name: session?.name ?? '',
    worktree_path: session?.worktreePath ?? '',
    repo: session?.repo ?? repo ?? '',
    branch: session?.branch ?? '',
    changed_files: files.slice(0, MOST_FILES_IN_TEXT).join(', ') + more,
    date,
    time: time.replaceAll(':', ''),
    trigger_name: trigger,
    task: task ?? session?.task ?? '',
    status: status ?? session?.status ?? '',
  }
}

export const fill = (template: string, values: Values) =>
  template.replaceAll(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? '') : whole,
  )

export const variableOf = (name: string) => `SENNIT_TRIGGER_${name.toUpperCase()}`

/**
 * No value is ever put into a command. Each placeholder becomes a reference to a variable, and the changed files the
 * shell's arguments, quoted to suit the place where it stands.
 */
export function asShellScript(command: string): string {
  let quote = ''
  return command.replaceAll(/\\[^']|['"]|(?<!\$)\{(\w+)\}/g, (piece, name: string | undefined) => {
    if (piece === quote) quote = ''
    else if (!quote && (piece === '"' || piece === "'")) quote = piece
    if (!name || !TEMPLATE_NAMES.includes(name)) return piece
    const reference = name === 'changed_files' ? (quote ? '$*' : '$@') : `\${${variableOf(name)}}`
    return quote === '"' ? reference : `${quote}"${reference}"${quote}`
  })
}
