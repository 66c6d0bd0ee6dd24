import { z } from 'zod'
import type { ToolCall } from './tool-call'

const text = z.string()
const question = z.object({ question: text, options: z.array(z.object({ label: text })).default([]) })

const lookUp = (verb: string, field: string) =>
  z.object({ [field]: text }).transform((input): ToolCall => ({ kind: 'look', verb, subject: input[field] ?? '' }))

const TOOLS = new Map<string, z.ZodType<ToolCall>>(
  Object.entries({
    Bash: z.object({ command: text }).transform(({ command }): ToolCall => ({ kind: 'command', command })),
    Read: z.object({ file_path: text }).transform(({ file_path }): ToolCall => ({ kind: 'read', path: file_path })),
    Write: z
      .object({ file_path: text, content: text })
      .transform(({ file_path, content }): ToolCall => ({ kind: 'write', path: file_path, content })),
    Edit: z
      .object({ file_path: text, old_string: text, new_string: text, replace_all: z.boolean().default(false) })
      .transform((input): ToolCall => ({
        kind: 'edit',
        path: input.file_path,
        before: input.old_string,
        after: input.new_string,
        everywhere: input.replace_all,
      })),
    AskUserQuestion: z.object({ questions: z.array(question).min(1) }).transform(({ questions }): ToolCall => ({
      kind: 'questions',
      questions: questions.map((asked) => ({ text: asked.question, options: asked.options.map(({ label }) => label) })),
    })),
    ExitPlanMode: z.object({ plan: text.optional() }).transform(({ plan }): ToolCall => ({ kind: 'plan', plan })),
    Grep: lookUp('Search for', 'pattern'),
    Glob: lookUp('Find', 'pattern'),
    WebFetch: lookUp('Fetch', 'url'),
    WebSearch: lookUp('Search the web for', 'query'),
    Agent: lookUp('Delegate', 'description'),
  }),
)

/** A tool that is unknown, or whose input has changed shape, is still shown: by name, with all of its input. */
export function claudeToolCall(name: string, input: unknown): ToolCall {
  const known = TOOLS.get(name)?.safeParse(input).data
  return known ?? { kind: 'other', name: name.replace(/^mcp__(.+?)__/, '$1: '), input }
}
