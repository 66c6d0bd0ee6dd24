import { z } from 'zod'
import type { Project, Worktree } from '../../shared/project'
import { nameProblem, PERMISSIONS, STATUSES, type Session } from '../../shared/session'

// Another machine is not trusted. What it reports is checked wherever this one would use it in a path, a git command
// or a sum, or where the wrong type would break a screen.

/** Ids are looked up before names, so one must not be able to pass for a name. */
export const id = z.string().regex(/^[0-9a-f]{12}$/)
export const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
const ref = z.string().regex(/^[^\s-][^\s]{0,1000}$/)
const [text, time, count] = [z.string(), z.iso.datetime(), z.number()]
const path = text.startsWith('/')
const maybe = text.nullable()
const withText = z.looseObject({ text, detail: text.optional(), options: z.array(text).optional() }).nullable()

const session = z.looseObject({
  id,
  name: text.refine((name) => !nameProblem(name)),
  agent: text,
  model: maybe,
  effort: maybe,
  permissions: z.enum(PERMISSIONS).nullable(),
  status: z.enum(STATUSES),
  attention: withText,
  landing: withText,
  check: withText,
  pausedUntil: time.nullable(),
  summary: maybe,
  activity: maybe,
  prompt: maybe,
  lastReply: maybe,
  task: maybe,
  projectId: id.nullable(),
  repo: maybe,
  worktreeId: id,
  worktreePath: path,
  branch: maybe,
  parent: id.nullable(),
  includes: z.array(z.object({ name: text, path })),
  links: z.array(z.object({ worktreeId: id, write: z.boolean() })),
  tabs: z.array(z.looseObject({ terminal: text, title: text })),
  createdAt: time,
  changedAt: time,
})

const worktree = z.looseObject({
  id,
  projectId: id.nullable(),
  includedIn: id.nullable(),
  name: text,
  path,
  branch: ref.nullable(),
  base: ref.nullable(),
  basesBelow: z.array(ref).optional(),
  baseCommits: z.array(commit).optional(),
  baseCommitsOverOwn: z.array(commit).optional(),
  ownRanges: z.array(z.object({ head: commit, taken: z.array(commit) })).optional(),
  startedOn: commit.optional(),
  changes: z.object({ files: count, added: count, removed: count, ahead: count }).nullable(),
  conflicts: z.array(z.object({ worktreeId: id.nullable(), files: z.array(text) })),
  port: z.int().min(1024).max(65_000).nullable(),
  createdAt: time,
})

const project = z.looseObject({ id, name: text, path, createdAt: time })

export const isSession = (value: unknown): value is Session => session.safeParse(value).success
export const isWorktree = (value: unknown): value is Worktree => worktree.safeParse(value).success
export const isProject = (value: unknown): value is Project => project.safeParse(value).success
