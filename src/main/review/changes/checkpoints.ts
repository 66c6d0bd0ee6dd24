import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import pLimit, { type LimitFunction } from 'p-limit'
import type { Checkpoint } from '../../../shared/contract/changes'
import { explain, SennitError } from '../../../shared/errors'
import { diffSizeOf, type Worktree } from '../../../shared/project'
import type { Session } from '../../../shared/session'
import { erasingHeldUntil } from '../../platform/clock-jump'
import { newId } from '../../platform/ids'
import { keyedQueue } from '../../platform/keyed-queue'
import type { Lifetime } from '../../platform/lifetime'
import { logFailure } from '../../platform/log'
import { moveFolder } from '../../platform/move-folder'
import { privateFolder } from '../../platform/paths'
import type { Platform } from '../../platform/platform'
import { records } from '../../platform/records'
import { filesOf, type Range } from '../../worktrees/changed-files'
import { eraseFolder } from '../../worktrees/erase-folder'
import type { Projects } from '../../worktrees/projects'
import type { Worktrees } from '../../worktrees/worktrees'
import { capture, isCapturedBefore, type Capture, type RepoCheckpoint } from './capture'
import type { RewindContext } from './ignore-rules'
import { isLegacy, partCopier, removeRefs, type LegacyCheckpoint } from './migration'
import { onlySetAside } from './rewind-plan'
import { createStores, moveStore } from './store'

/** These keep more turns than anyone scrolls back through, and for longer than the trash keeps a session. */
const MOST_KEPT = 100
const KEPT_MS = 30 * 86_400_000
const TIDY_EVERY_MS = 3_600_000
/** A worktree's first capture reads all of its files. A fleet that starts together must leave room for the launches. */
const FIRST_CAPTURES_AT_ONCE = 2

export interface CheckpointRecord<Parts = RepoCheckpoint> extends Omit<Checkpoint, 'leftOut'> {
  id: string
  worktreeId: string
  sessionId: string
  parts: Parts[]
}

type StoredRecord = CheckpointRecord<RepoCheckpoint | LegacyCheckpoint>

const isInStore = (record: StoredRecord): record is CheckpointRecord => !record.parts.some(isLegacy)

type Dependencies = Pick<Platform, 'db' | 'git' | 'events' | 'paths'> & { projects: Projects; worktrees: Worktrees }

export type Checkpoints = ReturnType<typeof createCheckpoints>

export function createCheckpoints({ db, git, events, paths, projects, worktrees }: Dependencies, lifetime: Lifetime) {
  const table = records<StoredRecord>(db, 'checkpoints')
  const ofWorktree = table.where('worktreeId = ?')
  const ofSession = table.where("data ->> 'sessionId' = ?")
  const withPart = (condition: string) =>
    table.where(`EXISTS (SELECT 1 FROM json_each(data, '$.parts') WHERE ${condition})`)
  const ofRepository = withPart("value ->> 'repo' = ?")
  const stores = createStores(git, join(paths.checkpoints, 'stores'))
  const temporary = join(paths.checkpoints, 'temporary')
  const copyPart = partCopier(git)
  const queue = keyedQueue()
  const busy = new Set<string>()
  const firstCaptures = new Map<string, LimitFunction>()
  const folderOf = (id: string, worktreeId = '') => join(paths.checkpoints, id, worktreeId)
  const repoOf = (worktree: Worktree) => worktrees.repoOf(worktree) ?? worktree.path

  const inOrder = <T>(worktreeId: string, task: () => Promise<T>) =>
    queue(worktreeId, () => {
      busy.add(worktreeId)
      return task().finally(() => busy.delete(worktreeId))
    })

  const pin = (id: string, { repo, worktreeId }: RepoCheckpoint, tree: string | null, previous: string | null) =>
    stores.of(repo).pin({ [`${id}-${worktreeId}`]: tree, [`${id}-${worktreeId}-previous`]: previous })

  /** Moves a checkpoint out of the project's repository, if it is still there. */
  async function inStore(record: StoredRecord): Promise<CheckpointRecord> {
    if (isInStore(record)) return record
    const parts: RepoCheckpoint[] = []
    for (const old of record.parts) {
      const { path: own, base = null } = worktrees.byId(old.worktreeId) ?? {}
      const checkout = own && existsSync(own) ? own : old.repo
      const part = isLegacy(old) ? await copyPart(stores.of(old.repo), checkout, base, old) : old
      await pin(record.id, part, part.tree, part.previous)
      parts.push(part)
    }
    // The refs go before the row changes, so none is left behind. Until git prunes, a second try finds the commits.
    for (const old of record.parts.filter(isLegacy)) await removeRefs(git, record.id, old)
    table.put({ ...record, parts })
    return { ...record, parts }
  }

  /** The row is deleted last, so that whatever a crash leaves behind is found and pruned later. */
  async function drop({ id, worktreeId, parts }: StoredRecord): Promise<void> {
    for (const part of parts) await (isLegacy(part) ? removeRefs(git, id, part) : pin(id, part, null, null))
    await eraseFolder(folderOf(id))
    events.commit({ type: 'checkpoints:changed', worktreeId }, () => table.delete(id))
    if (ofWorktree(worktreeId).length > 0) return
    for (const { repo, worktreeId: own } of parts) {
      rmSync(stores.of(repo).indexOf(own), { force: true })
      const usesIt = (other: string) =>
        other !== worktreeId && (!worktrees.byId(other) || worktrees.groupOf(other).map(repoOf).includes(repo))
      if (ofRepository(repo).length === 0 && ![...busy].some(usesIt)) await stores.erase(repo, temporary)
    }
  }

  /** A checkpoint with the only copy of a file stays for as long as the worktree that the file came from. */
  async function prune(record: StoredRecord): Promise<void> {
    if (record.parts.some(({ aside }) => aside.length > 0)) {
      for (const part of (await inStore(record)).parts)
        if (part.writing || (await onlySetAside(stores.of(part.repo), part)).length > 0) return
    }
    await drop(record)
  }

  /** Only one piece of upkeep at a time joins a worktree's queue, so that a new checkpoint never waits behind many. */
  const upkeep = pLimit(1)
  const inBackground = (what: string, work: (record: StoredRecord) => Promise<unknown>, all: StoredRecord[]) =>
    Promise.all(
      all.map(({ id, worktreeId }) => {
        const run = async () => Promise.all([table.get(id)].flatMap((record) => (record ? work(record) : [])))
        return upkeep(() => inOrder(worktreeId, run)).catch(logFailure(what))
      }),
    )

  function tidy(): void {
    const all = table.all()
    const isOld = ({ createdAt }: StoredRecord) => Date.parse(createdAt) < Date.now() - KEPT_MS
    if (erasingHeldUntil(db) <= Date.now()) void inBackground('Pruning a checkpoint', prune, all.filter(isOld))
    void inBackground('Moving a checkpoint to its store', inStore, all.filter((each) => !isInStore(each)).toReversed())
    for (const store of stores.all()) upkeep(() => store.collectGarbage()).catch(logFailure('Packing checkpoints'))
  }

  for (const left of readdirSync(privateFolder(temporary)))
    eraseFolder(join(temporary, left)).catch(logFailure('Clearing up after going back'))
  tidy()
  lifetime.every(TIDY_EVERY_MS, tidy)

  /** When a project's move merges two worktrees, a checkpoint of the one that goes becomes the latest of the other. */
  function handOver(record: StoredRecord, worktreeId: string): void {
    const number = (ofWorktree(worktreeId).at(-1)?.number ?? 0) + 1
    // Only a worktree that Sennit made includes others, so there is one part.
    const parts = record.parts.map((part) => ({ ...part, worktreeId }))
    moveFolder(folderOf(record.id, record.worktreeId), folderOf(record.id, worktreeId))
    table.delete(record.id)
    events.commit({ type: 'checkpoints:changed', worktreeId }, () =>
      table.put({ ...record, number, worktreeId, parts }),
    )
    async function renamePins(moved: StoredRecord): Promise<void> {
      for (const part of (await inStore(moved)).parts) {
        await pin(moved.id, part, part.tree, part.previous)
        await pin(moved.id, { ...part, worktreeId: record.worktreeId }, null, null)
      }
    }
    void inBackground('Moving a checkpoint', renamePins, [{ ...record, worktreeId }])
  }

  projects.addMoveParticipant(({ from, to, merged }) => {
    moveStore(stores.of(from), stores.of(to))
    for (const [gone, kept] of merged) for (const record of ofWorktree(gone)) handOver(record, kept)
  }, lifetime)

  function onErased({ sessionId, worktreeIds }: { sessionId: string | null; worktreeIds: string[] }) {
    // A worktree that Sennit made outlives one of its sessions, and its checkpoints with it.
    const own = ofSession(sessionId ?? '').filter(
      ({ worktreeId }) => !worktreeIds.includes(worktreeId) && worktrees.byId(worktreeId)?.kind !== 'managed',
    )
    const ofErased = worktreeIds.flatMap((id) => ofWorktree(id))
    return Promise.all([
      inBackground('Pruning a checkpoint', prune, own),
      inBackground('Erasing a checkpoint', drop, ofErased),
    ])
  }
  events.consume('checkpoints', ['trash:erased'], onErased, lifetime)

  function captureOne(worktree: Worktree): Promise<Capture> {
    const repo = repoOf(worktree)
    const run = () => capture(git, stores.of(repo), worktree)
    if (isCapturedBefore(stores.of(repo), worktree.id)) return run()
    const inItsTurn = firstCaptures.get(repo) ?? pLimit(FIRST_CAPTURES_AT_ONCE)
    firstCaptures.set(repo, inItsTurn)
    return inItsTurn(run)
  }

  function rangeOf({ repo, previous, tree }: RepoCheckpoint): Range {
    const store = stores.of(repo)
    return { git: store.git, checkout: store.folder, prefix: '', from: previous, to: tree }
  }

  /** A checkpoint that cannot be moved to the store must not keep new ones from being taken. */
  async function latestOf(worktreeId: string): Promise<CheckpointRecord | undefined> {
    const last = ofWorktree(worktreeId).at(-1)
    return last && inStore(last).catch(() => undefined)
  }

  return {
    folderOf,
    storeOf: stores.of,
    rangeOf,
    latestOf,
    /** What is needed to work out other files for the worktree that `now` is a capture of. */
    contextOf({ worktreeId, repo, commits }: RepoCheckpoint): RewindContext {
      const { path: checkout, base } = worktrees.get(worktreeId)
      return { git, store: stores.of(repo), checkout, base, prefixes: Object.keys(commits) }
    },
    /** Whatever reads or writes a worktree's checkpoints waits its turn here. */
    inOrder,

    /** The checkpoints that were taken as a session's turns ended, oldest first. */
    turnEndsOf: (sessionId: string) => ofSession(sessionId).filter(({ kind }) => kind === 'turn'),

    /** Latest first. */
    list: (worktreeId: string): Checkpoint[] =>
      ofWorktree(worktreeId)
        .toReversed()
        .map(({ id: _id, worktreeId: _in, sessionId: _of, parts, ...shown }) => ({
          ...shown,
          leftOut: parts.flatMap((part) => (isLegacy(part) ? [] : part.leftOut)),
        })),

    async get({ name, worktreeId }: Session, number: number): Promise<CheckpointRecord> {
      const found = ofWorktree(worktreeId).find((each) => each.number === number)
      if (!found) {
        throw new SennitError('not-found', `${name} has no checkpoint ${number}.`, {
          hint: `See \`sennit checkpoint list ${name}\`.`,
        })
      }
      return inStore(found).catch((cause: unknown) => {
        throw new SennitError('git-failed', `Checkpoint ${number} could not be read: ${explain(cause)}`, { cause })
      })
    },

    /** The checkpoints that were made by going back since this one, latest first. */
    async restoresAfter({ worktreeId, number }: CheckpointRecord): Promise<CheckpointRecord[]> {
      const later = ofWorktree(worktreeId).filter((each) => each.number > number && each.kind === 'restore')
      const moved: CheckpointRecord[] = []
      for (const record of later.toReversed()) moved.push(await inStore(record))
      return moved
    },

    /** The checkpoints whose going back began and did not finish, in one worktree or in all. */
    unfinished: (worktreeId?: string) =>
      (worktreeId ? ofWorktree(worktreeId) : table.all())
        .filter(isInStore)
        .filter(({ parts }) => parts.some(({ writing }) => writing)),

    markFinished: (record: CheckpointRecord) =>
      table.put({ ...record, parts: record.parts.map(({ writing: _writing, ...part }) => part) }),

    /** Runs `work` in a folder that is on the same disk as the checkpoints, and removes the folder afterwards. */
    async inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
      const folder = privateFolder(join(temporary, newId()))
      return work(folder).finally(() => eraseFolder(folder))
    },

    /** The files as they are now. */
    async capture(worktreeId: string): Promise<RepoCheckpoint[]> {
      const before = (await latestOf(worktreeId))?.parts
      return Promise.all(
        worktrees.groupOf(worktreeId).map(async (worktree) => {
          const [repo, taken] = [repoOf(worktree), await captureOne(worktree)]
          const previous = before?.find((part) => part.worktreeId === worktree.id && part.repo === repo)?.tree
          return { ...taken, worktreeId: worktree.id, repo, previous: previous ?? taken.tree, aside: [] }
        }),
      )
    },

    async keep(
      { id: sessionId, name, worktreeId }: Pick<Session, 'id' | 'name' | 'worktreeId'>,
      kind: Checkpoint['kind'],
      title: string,
      parts: RepoCheckpoint[],
    ): Promise<CheckpointRecord> {
      const id = newId()
      const [files] = await Promise.all([
        filesOf(parts.map(rangeOf)),
        ...parts.map((part) => pin(id, part, part.tree, part.previous)),
      ])
      const record = {
        id,
        number: (ofWorktree(worktreeId).at(-1)?.number ?? 0) + 1,
        kind,
        title,
        by: name,
        changes: diffSizeOf(files),
        createdAt: new Date().toISOString(),
        worktreeId,
        sessionId,
        parts,
      }
      events.commit({ type: 'checkpoints:changed', worktreeId }, () => table.put(record))
      void inBackground('Pruning a checkpoint', prune, ofWorktree(worktreeId).slice(0, -MOST_KEPT))
      return record
    },
  }
}
