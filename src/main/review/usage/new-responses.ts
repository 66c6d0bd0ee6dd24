import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { parseLine } from '../../agents/transcript-tail'
import type { ModelResponse, UsageFormat } from '../../agents/usage-format'

/** Parsed in a few milliseconds, after which the engine gets on with other work. */
const CHUNK_BYTES = 256 * 1024
const NEWLINE = 10

/** The responses in the whole lines after byte `from`, a chunk at a time, with the offset to go on from. */
export async function* newResponses(
  path: string,
  from: number,
  { marker, response }: UsageFormat,
): AsyncGenerator<{ responses: ModelResponse[]; offset: number }> {
  const { size } = await stat(path)
  if (size === from) return
  // A file that has shrunk was written anew.
  let offset = size < from ? 0 : from
  let unfinished: Buffer[] = []
  const chunks: AsyncIterable<Buffer> = createReadStream(path, { start: offset, highWaterMark: CHUNK_BYTES })
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(NEWLINE) + 1
    if (end > 0) {
      const whole = Buffer.concat([...unfinished, chunk.subarray(0, end)])
      unfinished = []
      offset += whole.length
      const lines = whole.includes(marker) ? whole.toString().split('\n') : []
      const marked = lines.filter((line) => line.includes(marker))
      yield { responses: marked.flatMap((line) => response.safeParse(parseLine(line)).data ?? []), offset }
    }
    unfinished.push(chunk.subarray(end))
  }
}
