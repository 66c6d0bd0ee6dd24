import { createReadStream } from 'node:fs'
import { decodeText } from '../main/platform/text-file'
import { hasCode, SennitError } from '../shared/errors'

/** The most text that any operation takes. Reading stops here, so an endless input is refused at once. */
const MAX_BYTES = 1_000_000

const nameOf = (file: string) => (file === '-' ? 'Standard input' : file)

export async function readBytes(file: string, most: number): Promise<Buffer> {
  const source = nameOf(file)
  const chunks: Buffer[] = []
  let size = 0
  try {
    const stream: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(file)
    for await (const chunk of stream) {
      chunks.push(chunk)
      if ((size += chunk.length) > most) break
    }
  } catch (cause) {
    const reason = hasCode(cause, 'EISDIR') ? 'it is a folder' : cause instanceof Error ? cause.message : String(cause)
    throw new SennitError('not-found', `${source} could not be read (${reason}).`, {
      hint: 'Check the path, or give - to read standard input.',
      cause,
    })
  }
  if (size <= most) return Buffer.concat(chunks)
  throw new SennitError('invalid-input', `${source} is over the limit of ${most.toLocaleString('en')} bytes.`, {
    hint: 'Leave long text in a file, and tell the agent its path.',
  })
}

function decode(bytes: Buffer, source: string, exact = false): string {
  const text = decodeText(bytes, source)
  return exact ? text : text.replace(/\r\n?/g, '\n').replace(/\n$/, '')
}

/** Reads a file, or stdin for `-`, without its BOM. Lines end in LF and the last has no end. */
export async function readTextFile(file: string): Promise<string> {
  return decode(await readBytes(file, MAX_BYTES), nameOf(file))
}

/** The input of a command: its argument, else its `--file`, else stdin. */
export async function bytesFrom(
  argument: string | undefined,
  { file }: { file?: string },
  most: number,
): Promise<Buffer> {
  const hint = 'Give it as an argument, with --file, or on standard input.'
  if (argument !== undefined && file !== undefined) {
    throw new SennitError('invalid-input', 'The text was given both as an argument and with --file.', { hint })
  }
  if (argument !== undefined) return Buffer.from(argument)
  const bytes = file === undefined && process.stdin.isTTY ? Buffer.alloc(0) : await readBytes(file ?? '-', most)
  // An empty stdin is what a script that forgot the text has, and acting on it would press Enter or erase something.
  if (bytes.length === 0 && file === undefined) throw new SennitError('invalid-input', 'No text was given.', { hint })
  return bytes
}

/** The same as text. With `exact`, line ends stay as they are. */
export async function textFrom(argument: string | undefined, options: { file?: string; exact?: boolean }) {
  const bytes = await bytesFrom(argument, options, MAX_BYTES)
  return argument ?? decode(bytes, nameOf(options.file ?? '-'), options.exact)
}
