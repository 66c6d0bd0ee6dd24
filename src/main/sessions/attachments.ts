import { existsSync, readdirSync, writeFileSync } from 'node:fs'
import { join, parse } from 'node:path'
import type { Attachment } from '../../shared/attachments'
import { startOf } from '../../shared/shorten'
import { privateFolder, type Paths } from '../platform/paths'
import { freshName } from '../worktrees/fresh-name'

const MOST_NAME_CHARACTERS = 50

/** It lies outside the worktree, so that an attachment is never taken for the session's work. */
export const attachmentsFolder = (paths: Paths, sessionId: string) => join(paths.sessions, sessionId, 'attachments')

export function attachmentsOf(paths: Paths, sessionId: string): string[] {
  const folder = attachmentsFolder(paths, sessionId)
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
}

/** Returns the paths of the copies. Their names need no quoting, since they go into prompts and terminals. */
export function saveAttachments(paths: Paths, sessionId: string, files: Attachment[]): string[] {
  return files.map(({ name, data }) => {
    const folder = privateFolder(attachmentsFolder(paths, sessionId))
    const { name: stem, ext } = parse(name.replaceAll(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^[.-]+/, '') || 'file')
    const pathOf = (option: string) => join(folder, option + startOf(ext, 10))
    const path = pathOf(freshName(startOf(stem, MOST_NAME_CHARACTERS), (option) => existsSync(pathOf(option))))
    writeFileSync(path, data, { encoding: 'base64', flag: 'wx', mode: 0o600 })
    return path
  })
}
