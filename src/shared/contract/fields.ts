import { z } from 'zod'
import { ATTACHMENTS_RULE, fitsAttachmentLimits, MAX_ATTACHED_BYTES, MOST_ATTACHMENTS } from '../attachments'
import { nameProblem } from '../session'

/** Linux refuses a single argument over 128 KiB, and a first prompt travels as one. */
const MAX_PROMPT_BYTES = 100_000

export function text(maxBytes: number) {
  return z.string().refine((value) => value.length <= maxBytes && new TextEncoder().encode(value).length <= maxBytes, {
    error: () => `It is longer than the limit of ${maxBytes.toLocaleString('en')} bytes.`,
    abort: true,
  })
}

export function table<Value extends z.ZodType>(value: Value, mostKeys: number) {
  return z.record(word, value).refine((entries) => Object.keys(entries).length <= mostKeys, {
    error: () => `It has more than the limit of ${mostKeys.toLocaleString('en')} keys.`,
  })
}

/** Text that can be a program's argument. */
export function argument(maxBytes: number) {
  return text(maxBytes).refine((value) => !value.includes('\0'), { error: 'It holds a NUL byte.' })
}

export const word = argument(255).min(1)
export const path = argument(4096).min(1)
export const prompt = argument(MAX_PROMPT_BYTES)
export const sessionRef = word.describe("A session's name or id")
export const machineRef = word.describe("A machine's name, or local")
export const repoRef = path.describe("A repository's absolute path, or a project's name")
export const worktreeRef = path.describe("A worktree's absolute path, branch or id, or a session in it")

const base64 = z.string().max(Math.ceil(MAX_ATTACHED_BYTES / 3) * 4, ATTACHMENTS_RULE)
export const attachments = z
  .array(z.strictObject({ name: word, data: base64.describe('In base64') }))
  .max(MOST_ATTACHMENTS, ATTACHMENTS_RULE)
  .refine((files) => fitsAttachmentLimits(files.map(({ data }) => data.length * 0.75 - 2)), ATTACHMENTS_RULE)

/** A field that is built on one of these can lead into a repository, whatever it is called. */
const repositoryFields = z.registry<{ isIn: true }>().add(repoRef, { isIn: true }).add(worktreeRef, { isIn: true })

/** The values of an input that may be the path of a repository, or of a folder in one. */
export function repositoriesIn({ shape }: z.ZodObject, input: object): string[] {
  return Object.entries(input).flatMap(([key, value]) => {
    const field = shape[key] instanceof z.ZodOptional ? shape[key].unwrap() : shape[key]
    return typeof value === 'string' && repositoryFields.get(field) ? value : []
  })
}

/** A number that the engine counted out. None gets near this, and JSON carries it exactly. */
export const serial = z.int().min(0).max(1e15)
export const nothing = z.strictObject({})

export const name = z.string().superRefine((value, context) => {
  const message = nameProblem(value)
  if (message) context.addIssue({ code: 'custom', message })
})
