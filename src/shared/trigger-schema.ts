import { z } from 'zod'
import { PERMISSIONS } from './session'

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** `90s`, `15m`, `1h30m`. NaN for anything else. */
export function durationMs(text: string): number {
  const plain = text.toLowerCase().replaceAll(' ', '')
  if (!/^(\d+(\.\d+)?(ms|[smhd]))+$/.test(plain)) return Number.NaN
  return [...plain.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, amount, unit = '']) => sum + Number(amount) * Number(UNIT_MS[unit]),
    0,
  )
}

const duration = (least: string, most: string) =>
  z
    .string()
    .refine(
      (text) => durationMs(text) >= durationMs(least) && durationMs(text) <= durationMs(most),
      `A duration reads 90s, 15m or 2h, from ${least} to ${most}`,
    )

/** One pattern may be written without brackets. */
const globs = z.union([z.string().min(1), z.array(z.string().min(1))])
const text = z.string().min(1)

const TRIGGER_EVENTS = ['session:done', 'session:waiting', 'session:stopped', 'task:status'] as const

/** One `[[trigger]]` of config.toml, with keys as they are written there. */
export const triggerSchema = z.object({
  name: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,39}$/u, 'A name is up to 40 letters, digits, "-", "_" and "."'),
  watch: z
    .object({
      repo: text.optional(),
      role: text.optional(),
      paths: globs.optional(),
      ignore: globs.optional(),
      debounce: duration('0s', '1d').optional(),
    })
    .optional(),
  schedule: z
    .object({ cron: text.optional(), every: duration('1s', '366d').optional(), timezone: text.optional() })
    .optional(),
  event: z
    .object({
      on: z.enum(TRIGGER_EVENTS),
      repo: text.optional(),
      role: text.optional(),
      /** For `task:status`: only a change to this one. */
      status: text.optional(),
    })
    .optional(),
  action: z.object({
    type: z.enum(['command', 'session', 'message', 'scenario']),
    command: text.optional(),
    timeout: duration('1s', '1d').optional(),
    prompt: text.optional(),
    ensure: z.boolean().optional(),
    repo: text.optional(),
    agent: text.optional(),
    model: text.optional(),
    permissions: z.enum(PERMISSIONS).optional(),
    body: text.optional(),
    /** A file, or the name of a ready scenario. */
    scenario: text.optional(),
    deliver: z
      .object({ inbox: text.optional(), topic: text.optional(), store: text.optional(), wake: z.boolean().optional() })
      .optional(),
  }),
  policy: z
    .object({
      overlap: z.enum(['queue', 'skip', 'allow']).optional(),
      catch_up: z.boolean().optional(),
      rate_limit: z
        .string()
        .refine(
          (limit) => /^[1-9]\d*\//.test(limit) && durationMs(limit.replace(/^\d+\//, '')) > 0,
          'A rate limit reads 5/30m',
        )
        .optional(),
    })
    .optional(),
})

export type Trigger = z.output<typeof triggerSchema>
