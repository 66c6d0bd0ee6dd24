import { open } from 'node:fs/promises'
import type { z } from 'zod'
import { hasCode } from '../../shared/errors'

/** A transcript grows to hundreds of megabytes; the longest reply a model can give fits in this. */
const TAIL_BYTES = 1 << 20

/** The records that fit `schema` near the end of a file of JSON lines, oldest first. None if there is no file. */
export async function transcriptTail<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await readTail(path)).split('\n')
  return lines.flatMap((line) => schema.safeParse(parseLine(line)).data ?? [])
}

async function readTail(path: string): Promise<string> {
  const file = await open(path).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return null
    throw error
  })
  if (!file) return ''
  try {
    const { size } = await file.stat()
    const length = Math.min(size, TAIL_BYTES)
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length)
    return buffer.toString('utf8', 0, bytesRead)
  } finally {
    await file.close()
  }
}

export function parseLine(line: string): unknown {
  try {
    return JSON.parse(line)
  } catch {
    // A tail starts within a line, and an agent that is killed leaves one half written.
    return null
  }
}
