import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { excerpt, shorten } from '../../../shared/shorten'
import { newId, newToken } from '../../platform/ids'
import { logFailure } from '../../platform/log'
import type { Draft } from '../../worktrees/maker'
import { saveAttachments } from '../attachments'
import { folderIn } from './start-folder'
import type { Choices, SessionRecord } from '../record'
import type { Uses } from '../uses'

/** The record is written at each change of status, so it keeps no more of a prompt than a reviewer reads. */
const MOST_PROMPT_KEPT = 8000

export type RowNeeds = Uses<'db' | 'paths' | 'store' | 'terminals' | 'projects' | 'agents'>

/** Saves sessions that have not been launched, and takes them back if they cannot be. */
export function newRows({ db, paths, store, terminals, projects, agents }: RowNeeds) {
  function firstPromptOf(id: string, { agent, prompt, handover, attach = [] }: Choices): string | null {
    const mention = agents.find(agent)?.mentionOf ?? ((path) => path)
    const lines = saveAttachments(paths, id, attach).map((path) => `Attached: ${mention(path)}`)
    return [handover ?? prompt, lines.join('\n')].filter(Boolean).join('\n\n') || null
  }

  return {
    add(chosen: Choices, draft: Draft, id = newId()): SessionRecord {
      const { handover: _handover, attach: _attach, luggage, ...stored } = chosen
      const { name, prompt, summary = null, forkedConversation, allowsConcurrent, args, ...choices } = stored
      const [worktree, ...included] = draft.keep()
      const dir = folderIn(worktree.path, chosen.repo, chosen.dir)
      const unsentPrompt = firstPromptOf(id, chosen)
      const now = new Date().toISOString()
      const record: SessionRecord = {
        id,
        name,
        machine: null,
        ...choices,
        includes: included.map(({ projectId, path }) => ({ name: projects.get(projectId ?? '')?.name ?? '', path })),
        status: unsentPrompt ? 'running' : 'idle',
        attention: null,
        finished: false,
        unread: false,
        stopReason: null,
        summary,
        activity: null,
        prompt: excerpt(prompt),
        lastReply: null,
        projectId: worktree.projectId,
        worktreeId: worktree.id,
        worktreePath: worktree.path,
        dir,
        branch: worktree.branch,
        pid: null,
        exitCode: null,
        tabs: [],
        links: [],
        landing: null,
        check: null,
        behind: worktree.projectId && !choices.mirrorOf ? 0 : null,
        queuedMessages: 0,
        asleep: false,
        pausedUntil: null,
        createdAt: now,
        changedAt: now,
        ...luggage?.kept,
        inner: {
          token: newToken(),
          run: null,
          conversation: { id: '', transcript: null, started: false },
          forkedConversation,
          allowsConcurrent,
          hasNewWorktree: worktree.kind === 'managed' && draft.paths.length > 0 && !luggage,
          args,
          unsentPrompt,
          longPrompt: prompt && prompt !== excerpt(prompt) ? shorten(prompt, MOST_PROMPT_KEPT) : undefined,
          fullReply: null,
          ...luggage?.inner,
        },
      }
      store.add(record)
      return record
    },

    /** `alongside` runs in the transaction that removes the rows. */
    async takeBack(sessions: SessionRecord[], alongside?: () => void): Promise<void> {
      for (const { id } of sessions) {
        await terminals.remove(id).catch(logFailure('Removing a terminal'))
        await rm(join(paths.sessions, id), { recursive: true, force: true })
      }
      // Last, so that a crash while the PTY host is slow leaves a session to delete, and no worktree without one.
      db.transaction(() => {
        sessions.forEach(store.remove)
        alongside?.()
      })()
    },
  }
}
