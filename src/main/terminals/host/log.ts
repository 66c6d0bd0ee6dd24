import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync, renameSync, statSync } from 'node:fs'
import { join } from 'node:path'

/** A log is two files of this size at most, so it always holds at least this much of the latest output. */
const FILE_BYTES = 8_000_000

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0

function readEnd(path: string, bytes: number): Buffer {
  const size = sizeOf(path)
  const end = Buffer.allocUnsafe(Math.max(0, Math.min(bytes, size)))
  if (end.length === 0) return end
  const file = openSync(path, 'r')
  try {
    return end.subarray(0, readSync(file, end, 0, end.length, size - end.length))
  } finally {
    closeSync(file)
  }
}

/** A terminal's output on disk. Each piece is handed to the system at once, so a killed host loses none. */
export class Log {
  readonly #folder: string
  readonly #path: string
  #file: number | undefined
  /** Bytes in the newer file. */
  size: number

  constructor(folder: string) {
    this.#folder = folder
    this.#path = join(folder, 'output.log')
    this.size = sizeOf(this.#path)
  }

  get exists(): boolean {
    return existsSync(this.#folder)
  }

  get isFull(): boolean {
    return this.size >= FILE_BYTES
  }

  create(): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
  }

  append(text: string): void {
    const bytes = Buffer.from(text)
    this.#file ??= openSync(this.#path, 'a', 0o600)
    appendFileSync(this.#file, bytes)
    this.size += bytes.length
  }

  rotate(): void {
    this.close()
    this.size = 0
    renameSync(this.#path, `${this.#path}.old`)
  }

  /** The last `bytes` bytes, or all there are. */
  tail(bytes: number): Buffer {
    const newer = readEnd(this.#path, bytes)
    return newer.length < bytes ? Buffer.concat([readEnd(`${this.#path}.old`, bytes - newer.length), newer]) : newer
  }

  /** The next `append` opens it again. */
  close(): void {
    if (this.#file !== undefined) closeSync(this.#file)
    this.#file = undefined
  }
}
