import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { copyFile, mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import type { CarryingPlace, ConversationFile } from './agent'

/** In a session's own folder, the conversation that came with it from another machine. */
export const PACKED_CONVERSATION = 'conversation'
const ANSWER_MS = 20_000

export async function packTranscript({ transcript }: ConversationFile, { folder }: CarryingPlace): Promise<void> {
  if (transcript && existsSync(transcript)) await copyFile(transcript, join(folder, basename(transcript)))
}

/** Resolves to where a packed transcript is, after copying it `into` a folder if one is given. */
export async function unpackTranscript({ transcript }: ConversationFile, { folder }: CarryingPlace, into?: string) {
  const packed = transcript && join(folder, basename(transcript))
  if (!packed || !existsSync(packed)) return []
  if (!into) return [packed]
  await mkdir(into, { recursive: true, mode: 0o700 })
  await copyFile(packed, join(into, basename(packed)))
  return [join(into, basename(packed))]
}

/** For an agent with a command that exits with 1 when it is signed out. */
export function signedInBy(...args: string[]) {
  return ({ command, env }: { command: string; env: Record<string, string> }) =>
    new Promise<boolean | null>((resolve) =>
      execFile(command, args, { env, cwd: homedir(), timeout: ANSWER_MS }, (error) =>
        resolve(error ? (error.code === 1 ? false : null) : true),
      ).stdin?.end(),
    )
}
