import { existsSync, readdirSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import pLimit, { type LimitFunction } from 'p-limit'
import { SennitError } from '../../../shared/errors'
import type { LeftOut } from '../../../shared/left-out'
import { diffSizeOf, type ChangedFile, type Worktree } from '../../../shared/project'
import { newId } from '../../platform/ids'
import { keyedQueue } from '../../platform/keyed-queue'
import { createLifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import { privateFolder } from '../../platform/paths'
import { logUnlessUnreachable } from '../../platform/peers'
import type { Platform } from '../../platform/platform'
import type { Base } from '../bases/base'
import { treeOf } from '../branches'
import { filesOf, type Range } from '../changed-files'
import { repositoryAt } from '../layout'
import { missingRepository } from '../projects'
import { rangesSince, snapshot, type Snapshot } from '../snapshot'
import type { Worktrees } from '../worktrees'
import { createWorktreeWatcher } from './watcher'

/** How a worktree stands against its base. */
export interface Survey {
  snapshot: Snapshot
  /** The name of the branch or commit it is compared with, and all that is known about that. */
  base: string
  against: Base
  /** A commit with exactly what it has from its base, so that `forkPoint..head` is its own work. No branch need hold it. */
  forkPoint: string
  ahead: number
  uncommitted: boolean
  ranges: Range[]
  files: ChangedFile[]
  leftOut: LeftOut[]
  /** Its git objects go when a newer survey replaces it. This keeps them until what it returns is called. */
  hold: () => () => void
}

declare module '../../platform/events' {
  interface LocalEvents {
    /** `before` is the survey that this one replaces. */
    'survey:taken': { worktree: Worktree; survey: Survey; before: Survey | undefined }
  }
}

/** A survey waits this long for a run of saves to end, which also bounds how often a worktree is measured. */
const SETTLE_MS = 400
/** The limit is for each project and machine, so that one with slow filters or huge files holds up no other. */
const IN_THE_BACKGROUND_AT_ONCE = 2

const discard = (folder: string) => rm(folder, { recursive: true, force: true }).catch(logFailure('Removing a survey'))

/** The folder is removed when the last of those who hold it lets go. */
function holdsOn(folder: string): Survey['hold'] {
  let holders = 0
  return () => {
    holders++
    return () => void (--holders === 0 && discard(folder))
  }
}

export type Surveys = ReturnType<typeof createSurveys>

export function createSurveys(
  services: Pick<Platform, 'git' | 'environment' | 'events' | 'paths'> & {
    worktrees: Worktrees
    /** Gets the files of a worktree on another machine. Unless `isFresh`, those of its last survey there will do. */
    standIns: { snapshot(standIn: Worktree, folder: string, isFresh: boolean): Promise<Snapshot> }
  },
) {
  const { git, events, paths, worktrees, standIns } = services
  const lifetime = createLifetime()
  const watcher = createWorktreeWatcher(services, lifetime)
  const inOrder = keyedQueue()
  const inBackground = new Map<string | null, LimitFunction>()
  const due = new Set<string>()
  const latest = new Map<string, { survey: Survey; release: () => void }>()
  for (const left of readdirSync(privateFolder(paths.surveys))) void discard(join(paths.surveys, left))
  events.on((event) => {
    if (event.type !== 'worktree:removed') return
    watcher.end(event.worktree.path)
    latest.get(event.worktree.id)?.release()
    latest.delete(event.worktree.id)
  }, lifetime)

  events.onLocal('base:changed', ({ worktreeId }) => takeSoon(worktreeId), lifetime)

  async function measure(worktree: Worktree, folder: string, isFresh: boolean) {
    const { path, name, kind } = worktree
    if (kind === 'scratch') throw new SennitError('not-a-repository', `${name} has no repository.`)
    // The worktree's link to its repository leads nowhere.
    if (existsSync(join(path, '.git')) && !repositoryAt(path))
      throw missingRepository(worktrees.repoOf(worktree) ?? path)
    const taken = await (worktree.machine ? standIns.snapshot(worktree, folder, isFresh) : snapshot(git, path, folder))
    const { head, tree, leftOut } = taken
    const { base, own, forkPoint } = await worktrees.bases.standingOf(worktree, head)
    const ranges = await rangesSince(git, taken, forkPoint)
    const [files, headTree] = await Promise.all([filesOf(ranges), treeOf(git, path, head)])
    const onBase = { base: base.name, against: base, forkPoint, ahead: own.length }
    return { snapshot: taken, ...onBase, uncommitted: tree !== headTree, ranges, files, leftOut }
  }

  const take = (id: string, { isFresh = true } = {}) =>
    inOrder(id, async (): Promise<Survey> => {
      const folder = join(paths.surveys, newId())
      const hold = holdsOn(folder)
      const release = hold()
      try {
        const survey = { ...(await measure(worktrees.get(id), folder, isFresh)), hold }
        const worktree = worktrees.update(id, { changes: { ...diffSizeOf(survey.files), ahead: survey.ahead } })
        const before = latest.get(id)
        latest.set(id, { survey, release: hold() })
        before?.release()
        events.emitLocal('survey:taken', { worktree, survey, before: before?.survey })
        return survey
      } finally {
        release()
      }
    })

  function takeSoon(id: string): void {
    const { projectId, machine = '' } = worktrees.byId(id) ?? {}
    if (due.has(id) || !projectId) return
    due.add(id)
    const isThere = () => worktrees.byId(id)?.missing === false
    const run = async () => due.delete(id) && isThere() && take(id, { isFresh: false })
    const inItsTurn = inBackground.get(projectId + machine) ?? pLimit(IN_THE_BACKGROUND_AT_ONCE)
    inBackground.set(projectId + machine, inItsTurn)
    const failed = (error: unknown) => isThere() && logUnlessUnreachable('Measuring changes')(error)
    lifetime.after(SETTLE_MS, () => inItsTurn(run).catch(failed))
  }

  return lifetime.of({
    watcher,
    take,
    takeSoon,
    /** Returns the worktree's last survey, or takes one if there is none. */
    latest: async (id: string) => latest.get(id)?.survey ?? take(id),

    /** Surveys a worktree whenever its files change, until the function returned is called. Another machine watches its own. */
    keepFresh(id: string): () => void {
      const { path, machine } = worktrees.get(id)
      return machine ? () => {} : watcher.lease(path, { onChange: () => takeSoon(id), onReady: () => takeSoon(id) })
    },
  })
}
