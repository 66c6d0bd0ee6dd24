export type ErrorCode =
  | 'invalid-input'
  | 'not-found'
  | 'forbidden'
  | 'conflict'
  | 'pushed'
  | 'limit'
  | 'not-a-repository'
  | 'git-failed'
  | 'not-installed'
  | 'bad-config'
  | 'engine-unavailable'
  | 'host-unavailable'
  | 'unreachable'
  | 'version-mismatch'
  | 'cancelled'
  | 'internal'

export interface ErrorDetails {
  /** The way out. */
  hint?: string
  /** The way out as the window words it, with its own buttons and labels, where `hint` names a flag or a command. */
  windowHint?: string
  /** The field of the input that is at fault, such as `definition.watch.debounce`. The window names it by its label. */
  field?: { path: string; problem: string }
}

/** An expected failure: a code for programs, and the cause and the way out in words. */
export class SennitError extends Error {
  readonly code: ErrorCode
  readonly hint: ErrorDetails['hint']
  readonly windowHint: ErrorDetails['windowHint']
  readonly field: ErrorDetails['field']

  constructor(code: ErrorCode, message: string, options: ErrorDetails & { cause?: unknown } = {}) {
    super(message, { cause: options.cause })
    this.code = code
    this.hint = options.hint
    this.windowHint = options.windowHint
    this.field = options.field
  }
}

/** The cause and, where there is one, the next step. */
export function explain(error: unknown): string {
  if (error instanceof SennitError && error.hint) return `${error.message} ${error.hint}`
  return error instanceof Error ? error.message : String(error)
}

/** Matches both Sennit's codes and the system's, such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && codes.includes(String(error.code))
}
