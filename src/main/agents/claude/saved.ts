import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { z } from 'zod'
import type { CarryingPlace, SavedPlaces } from '../agent'
import type { SavedConversation } from '../transcripts/format'
import { changedAtOf, fieldIn, headOf, pathsIn, transcriptsIn } from '../transcripts/reading'

/** The first record that names its folder comes after some bookkeeping, and can be a long prompt. */
const HEAD_BYTES = 128 * 1024
/** Claude cuts the name of a project's folder here, and adds a hash. */
const LONGEST_NAME = 200

export const claudeHome = (env: Record<string, string>) =>
  env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude')

/** Claude keeps the transcripts of each folder together, under its path with every other character as a dash. */
const projectNameOf = (folder: string) =>
  folder
    .normalize()
    .replaceAll(/[^a-zA-Z0-9]/g, '-')
    .slice(0, LONGEST_NAME)

export const transcriptsFolderOf = ({ env, cwd }: CarryingPlace) =>
  join(claudeHome(env), 'projects', projectNameOf(cwd))

export async function claudeConversations({ env, folders }: SavedPlaces): Promise<SavedConversation[]> {
  const names = folders.map(projectNameOf)
  const projects = await pathsIn(join(claudeHome(env), 'projects'))
  const found: SavedConversation[] = []
  for (const project of projects.filter((path) => names.some((name) => basename(path).startsWith(name)))) {
    for (const transcript of await transcriptsIn(project, { recursive: false })) {
      const id = z.guid().safeParse(basename(transcript, '.jsonl')).data
      const folder = id && fieldIn(await headOf(transcript, HEAD_BYTES), 'cwd')
      if (folder) found.push({ id, transcript, folder, changedAt: await changedAtOf(transcript) })
    }
  }
  return found
}
