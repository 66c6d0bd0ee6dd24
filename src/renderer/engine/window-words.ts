import { SennitError } from '../../shared/errors'

/** The label of the control that has the field's path as its `name`, or else the path's last key in words. */
function labelOf(path: string): string {
  const name = path.replace(/\[.*/, '')
  const control = document.querySelector(`[name="${CSS.escape(name)}"]`)
  const label = control?.ariaLabel ?? control?.closest('label')?.firstChild?.textContent
  const words = name.replace(/.*\./, '').replaceAll(/_|(?=[A-Z])/g, ' ')
  return label ?? words.charAt(0).toUpperCase() + words.slice(1).toLowerCase()
}

/** A flag in backticks is part of a whole command, such as git's, which can be run as it stands. */
const namesFlag = (hint: string) => / --[a-z]/.test(hint.replaceAll(/`.*?`/g, ''))

/** Rewords one of the engine's errors for the window, which has labels and buttons but no field names or flags. */
export function inWindowWords(error: unknown): unknown {
  if (!(error instanceof SennitError)) return error
  const { code, field, hint = '', windowHint = namesFlag(hint) ? undefined : hint } = error
  const message = field ? `${labelOf(field.path)}: ${field.problem.replace(/(?<![.?])$/, '.')}` : error.message
  return new SennitError(code, message, { hint: windowHint, cause: error })
}
