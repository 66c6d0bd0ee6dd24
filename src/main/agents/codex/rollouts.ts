import { basename, join } from 'node:path'
import { z } from 'zod'
import { localDay } from '../../platform/local-day'
import type { CarryingPlace, ConversationFile, SavedPlaces } from '../agent'
import { packTranscript, unpackTranscript } from '../carrying'
import type { SavedConversation } from '../transcripts/format'
import { changedAtOf, fieldIn, headOf, transcriptsIn } from '../transcripts/reading'

/** A transcript names its session and its folder before its instructions, which are long. */
const HEAD_BYTES = 8192
/** The start of a transcript never changes, so it is remembered and each is opened only once. */
const MOST_REMEMBERED = 20_000

type Head = { session?: string; folder?: string; forkOf?: string; isSubagent: boolean }
const headsByPath = new Map<string, Head>()

async function headIn(path: string): Promise<Head> {
  if (headsByPath.size > MOST_REMEMBERED) headsByPath.clear()
  const known = headsByPath.get(path)
  if (known) return known
  const [text = ''] = (await headOf(path, HEAD_BYTES)).split('\n', 1)
  const head = {
    session: fieldIn(text, 'session_id'),
    folder: fieldIn(text, 'cwd'),
    forkOf: fieldIn(text, 'forked_from_id'),
    isSubagent: text.includes('"source":{"subagent"'),
  }
  if (head.folder) headsByPath.set(path, head)
  return head
}

/** A subagent has a transcript of its own, in the folder of the day it began, that names the first thread's session. */
export async function recentSubagents(transcript: string): Promise<string[]> {
  const found: string[] = []
  for (const daysAgo of [1, 0]) {
    const folder = join(transcript, '../../../..', ...localDay(new Date(), daysAgo).split('-'))
    for (const path of await transcriptsIn(folder)) {
      if (path !== transcript && transcript.endsWith(`-${(await headIn(path)).session}.jsonl`)) found.push(path)
    }
  }
  return found
}

/** Codex keeps the transcripts of all folders together, by day, and ends each one's name with its id. */
export async function codexConversations(home: string, { folders }: SavedPlaces): Promise<SavedConversation[]> {
  const found: SavedConversation[] = []
  for (const transcript of await transcriptsIn(join(home, 'sessions'))) {
    const id = z.guid().safeParse(transcript.slice(-42, -6)).data
    const { folder, isSubagent } = await headIn(transcript)
    if (id && folder && !isSubagent && folders.some((wanted) => folder.startsWith(wanted)))
      found.push({ id, transcript, folder, changedAt: await changedAtOf(transcript) })
  }
  return found
}

/** A conversation's transcripts under a folder, oldest first. That of a fork holds none of what was said before it. */
async function lineOf(id: string, folder: string): Promise<string[]> {
  const [all, ids, line] = [await transcriptsIn(folder), new Set([id]), Array.of<string>()]
  for (const each of ids) {
    const transcript = all.find((path) => path.endsWith(`-${each}.jsonl`))
    if (!transcript) continue
    line.unshift(transcript)
    ids.add((await headIn(transcript)).forkOf ?? each)
  }
  return line
}

export async function packRollouts(home: string, { id }: ConversationFile, place: CarryingPlace): Promise<void> {
  for (const transcript of await lineOf(id, join(home, 'sessions'))) await packTranscript({ id, transcript }, place)
}

export async function unpackRollouts(home: string, { id }: ConversationFile, place: CarryingPlace): Promise<string[]> {
  const unpacked: string[] = []
  for (const transcript of await lineOf(id, place.folder)) {
    const day = /^rollout-(\d{4})-(\d\d)-(\d\d)T/.exec(basename(transcript))?.slice(1) ?? []
    unpacked.push(...(await unpackTranscript({ id, transcript }, place, join(home, 'sessions', ...day))))
  }
  return unpacked
}
