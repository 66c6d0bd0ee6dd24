import { z } from 'zod'
import { transcriptTail } from './transcript-tail'

const turnRecord = z.object({
  type: z.enum(['user', 'assistant']),
  /** True for a subagent's. */
  isSidechain: z.literal(false).optional(),
  message: z.object({
    id: z.string().optional(),
    content: z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]),
  }),
})

/** Null unless the conversation ends with a reply: an earlier turn's would be passed off as this one's. */
export async function lastClaudeReply(transcript: string): Promise<string | null> {
  const records = await transcriptTail(transcript, turnRecord)
  const last = records.at(-1)
  if (last?.type !== 'assistant') return null
  // Each block of one message has a line of its own.
  const texts = records
    .filter(({ type, message }) => type === 'assistant' && message.id === last.message.id)
    .flatMap(({ message: { content } }) => (typeof content === 'string' ? [content] : content.map(({ text }) => text)))
  return texts.filter(Boolean).join('\n') || null
}
