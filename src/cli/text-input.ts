import { createReadStream } from 'node:fs'
import { SennitError } from '../shared/errors'

/** The most that any operation takes. Reading stops here, so an endless input is refused at once. */
const MAX_BYTES = 1_000_000

async function readBytes(file: string, source: string): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    const stream: AsyncIterable<Buffer> = file === '-' ? process.stdin : createReadStream(file)
    for await (const chunk of stream) {
      chunks.push(chunk)
      if ((size += chunk.length) > MAX_BYTES) break
    }
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause)
    throw new SennitError('not-found', `${source} could not be read (${reason}).`, {
      hint: 'Check the path, or give - to read standard input.',
      cause,
    })
  }
  if (size <= MAX_BYTES) return Buffer.concat(chunks)
  throw new SennitError('invalid-input', `${source} is over the limit of ${MAX_BYTES.toLocaleString('en')} bytes.`, {
    hint: 'Leave long text in a file, and tell the agent its path.',
  })
}

function encodingOf(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2)
  if (mark === 'fffe') return 'utf-16le'
  return mark === 'feff' ? 'utf-16be' : 'utf-8'
}

/** Reads a file, or stdin for `-`, without its BOM. Unless `exact`, lines end in LF and the last has no end. */
export async function readTextFile(file: string, { exact = false } = {}): Promise<string> {
  const source = file === '-' ? 'Standard input' : file
  const bytes = await readBytes(file, source)
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
    return exact ? text : text.replace(/\r\n?/g, '\n').replace(/\n$/, '')
  } catch (cause) {
    throw new SennitError('invalid-input', `${source} is not UTF-8 text.`, { hint: 'Save it as UTF-8.', cause })
  }
}

/** The text of a command: its argument, else its `--file`, else stdin. */
export async function textFrom(argument: string | undefined, options: { file?: string; exact?: boolean }) {
  const hint = 'Give it as an argument, with --file, or on standard input.'
  if (argument !== undefined && options.file !== undefined) {
    throw new SennitError('invalid-input', 'The text was given both as an argument and with --file.', { hint })
  }
  if (argument !== undefined) return argument
  const text = options.file === undefined && process.stdin.isTTY ? '' : await readTextFile(options.file ?? '-', options)
  // An empty stdin is what a script that forgot the text has, and acting on it would press Enter or erase something.
  if (text === '' && options.file === undefined) throw new SennitError('invalid-input', 'No text was given.', { hint })
  return text
}
