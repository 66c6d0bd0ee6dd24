import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readFile, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
import { SennitError } from '../../../shared/errors'
import { newId } from '../../platform/ids'
import { runToEnd, type Ending } from '../../platform/run-to-end'
import type { CarryingPlace, ConversationFile, Launch } from '../agent'
import { PACKED_CONVERSATION, packTranscript } from '../carrying'
import { writeLaunchFile } from '../launch-file'
import { RANDOM_CHARACTERS } from './transcript'

const TIMEOUT_MS = 120_000
const EXPORT = 'opencode-export.json'

const withId = z.looseObject({ id: z.string() })
const exportSchema = z.looseObject({
  info: withId.extend({ time: z.looseObject({}) }),
  messages: z.array(z.looseObject({ info: withId, parts: z.array(withId) })),
})

/** The same conversation under new ids, since an import leaves alone whatever it already knows. */
function copyOf(exported: string, directory: string) {
  const { info, messages } = exportSchema.parse(JSON.parse(exported))
  const records = [info, ...messages.flatMap((message) => [message.info, ...message.parts])]
  const renamed = new Map<unknown, string>(
    records.map(({ id }) => [id, id.slice(0, -RANDOM_CHARACTERS) + randomBytes(RANDOM_CHARACTERS / 2).toString('hex')]),
  )
  const copy = exportSchema.parse(JSON.parse(exported, (_key, value: unknown) => renamed.get(value) ?? value))
  const time = { created: Date.now(), updated: Date.now() }
  // A link that shares the original must not be taken for the copy's.
  return { ...copy, info: { ...copy.info, directory, time, share: undefined } }
}

const failure = ({ how, tail }: Ending) =>
  new SennitError('conflict', `OpenCode could not copy the conversation: it ${how}.\n${tail}`, {
    hint: 'Check that `opencode export` and `opencode import` work, then fork again.',
  })

type Program = Pick<Launch, 'command' | 'leadingArgs' | 'cwd' | 'env'>

/** In `script`, `$0` is the file. */
function run({ command, leadingArgs = [], cwd, env }: Program, script: string, file: string, ...args: string[]) {
  // The user's arguments may name the program for a wrapper, or be options that only the terminal interface takes.
  const program = basename(command) === 'opencode' ? [command] : [command, ...leadingArgs]
  return runToEnd(
    { command: '/bin/sh', args: ['-c', script, file, ...program, ...args], cwd, env },
    { mark: newId(), timeoutMs: TIMEOUT_MS },
  )
}

/** Resolves to whether there is such a conversation. */
async function exportTo(file: string, id: string, program: Program): Promise<boolean> {
  await writeLaunchFile(file, '')
  const exporting = await run(program, 'exec "$@" >"$0"', file, 'export', id)
  if (exporting.tail.includes('Session not found')) return (await rm(file), false)
  if (!exporting.succeeded) throw failure(exporting)
  return true
}

export async function packConversation(conversation: ConversationFile, place: CarryingPlace & Program): Promise<void> {
  await exportTo(join(place.folder, EXPORT), conversation.id, place)
  await packTranscript(conversation, place)
}

/**
 * Copies a conversation into the launch's folder, and resolves to the copy's id, or to null if there is no such
 * conversation. A copy made by OpenCode's own `--fork` would go on working in the folder of the original.
 */
export async function copyConversation(id: string, launch: Launch): Promise<string | null> {
  const file = join(launch.stateFolder, 'opencode-fork.json')
  const packed = join(launch.stateFolder, PACKED_CONVERSATION, EXPORT)
  try {
    if (!existsSync(packed) && !(await exportTo(file, id, launch))) return null
    const copy = copyOf(await readFile(existsSync(packed) ? packed : file, 'utf8'), launch.cwd)
    await writeLaunchFile(file, JSON.stringify(copy))
    const importing = await run(launch, 'exec "$@"', file, 'import', file)
    if (!importing.succeeded) throw failure(importing)
    return copy.info.id
  } finally {
    await rm(file, { force: true })
  }
}
