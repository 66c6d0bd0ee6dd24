import { endOf, shorten } from './shorten'

const MOST_CHARACTERS = 300
/** A question may be followed by the choices, or by a closing remark. */
const LAST_PARAGRAPHS = 3
const CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g
const ASKS = /\?[*_)"']*(?:\s|$)|？/

/** The end of a reply from the paragraph that asks something, or undefined if none of its last ones does. */
export function closingQuestionOf(reply: string): string | undefined {
  if (!/[?？]/.test(reply.slice(-2000))) return undefined
  // Code is blanked and not cut, so that a place in this text is the same place in the reply.
  const prose = reply.trimEnd().replaceAll(CODE, (code) => '-'.repeat(code.length))
  const paragraphs = [...prose.matchAll(/(?:.+\n?)+/g)].slice(-LAST_PARAGRAPHS)
  const asking = paragraphs.findLast(([text]) => ASKS.test(text))
  if (!asking) return undefined
  const [own, after] = [asking.index, asking.index + asking[0].length]
  const question = reply.slice(own, after).trim()
  const shown = question.length > MOST_CHARACTERS ? `…${endOf(question, MOST_CHARACTERS)}` : question
  return `${shown}\n${shorten(reply.slice(after).trim(), MOST_CHARACTERS)}`.trim()
}
