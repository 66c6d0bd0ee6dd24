import { z } from 'zod'
import type { Committed } from '../committed'
import type { LeftOut } from '../left-out'
import type { ChangedFile } from '../project'
import { argument, path, serial, sessionRef, word } from './fields'
import { operation, shape } from './operation'

export type CheckpointChange = { type: 'changes:changed' | 'checkpoints:changed'; worktreeId: string }

/** What differs in one of the repositories that a session works in. */
export interface RepoChanges {
  worktreeId: string
  /** The project's name. */
  repo: string
  /** Null for the changes of a checkpoint. */
  base: string | null
  uncommitted: boolean
  /** Changes whenever the files do. Null for the changes of a checkpoint. */
  tree: string | null
  files: ChangedFile[]
  leftOut: LeftOut[]
}

/** Lines that were replaced, counted from zero, the end not included. */
export interface Hunk {
  before: [start: number, end: number]
  after: [start: number, end: number]
}

export interface FileDiff {
  before: string
  after: string
  hunks: Hunk[]
  /** As `changes.get` gives it. */
  version: string
  /** Such as `100644 → 100755`. */
  modeChange: string | null
}

/** Both versions of an image as `data:` addresses. One is null if the file was added or deleted. */
export interface ImageDiff {
  before: string | null
  after: string | null
}

export interface Checkpoint {
  /** Counts up within its worktree. */
  number: number
  /** Taken as a turn began, as one ended, before going back or discarding, or around an update. */
  kind: 'start' | 'turn' | 'restore' | 'update'
  title: string
  /** The name of the session it was taken for. */
  by: string
  /** Since the checkpoint before it. */
  changes: { files: number; added: number; removed: number }
  leftOut: LeftOut[]
  createdAt: string
}

export interface Rewound {
  /** Going back to this checkpoint undoes it. Null when the files were that way already. */
  undo: number | null
  /** Names all that was put away, brought back or left as it is. */
  note?: string
}

const checkpoint = serial.min(1)
const scope = {
  session: sessionRef,
  checkpoint: checkpoint.optional().describe('What changed up to this checkpoint from the one before it'),
  since: checkpoint.optional().describe("What has changed since this checkpoint, apart from others' work"),
}
const file = { worktreeId: word, path, oldPath: path.nullable() }
const MOST_FILES = 10_000
const lineRange = z.array(serial).min(2).max(2)
const files = z.array(path).min(1).max(MOST_FILES)

export const changeOperations = {
  'changes.get': operation({
    description: "List the files in which a session's worktrees differ from their base, committed or not.",
    subject: 'session',
    need: 'read',
    input: z.strictObject({
      ...scope,
      watched: z.boolean().default(false).describe('The caller has them watched, so the last measurement will do'),
    }),
    output: shape<RepoChanges[]>(),
  }),
  'changes.file': operation({
    description: 'Both versions of a text file that `changes.get` listed.',
    subject: 'session',
    need: 'inspect',
    input: z.strictObject({ ...scope, ...file }),
    output: shape<FileDiff>(),
  }),
  'changes.image': operation({
    description: 'Both versions of an image that `changes.get` listed.',
    subject: 'session',
    need: 'inspect',
    input: z.strictObject({ ...scope, ...file }),
    output: shape<ImageDiff>(),
  }),
  'changes.presentText': operation({
    description: "A text file of a session's worktrees as it is now, or null if it is not there.",
    subject: 'session',
    need: 'inspect',
    input: z.strictObject({ session: sessionRef, worktreeId: word, path }),
    output: shape<string | null>(),
  }),
  'changes.uncommitted': operation({
    description: "List the files of a session's own worktree that have uncommitted edits.",
    subject: 'session',
    need: 'read',
    input: z.strictObject({ session: sessionRef }),
    output: shape<ChangedFile[]>(),
  }),
  'changes.discard': operation({
    description: "Put files, or one hunk of a file, back to the base's version. A checkpoint keeps what goes.",
    subject: 'session',
    need: 'manage',
    input: z.strictObject({
      session: sessionRef,
      worktreeId: word.optional().describe("Default: the session's own"),
      paths: files.describe('Changed files, or folders that hold some'),
      version: word.optional().describe('Refuse unless the file is still as `changes.get` listed it'),
      hunk: z.strictObject({ before: lineRange, after: lineRange }).optional().describe('From `changes.file`'),
    }),
    output: shape<Rewound>(),
  }),
  'changes.patch': operation({
    description: 'Stream, in base64, the patch of one repository that `changes.get` listed.',
    subject: 'session',
    need: 'read',
    input: z.strictObject({ ...scope, worktreeId: word, binary: z.boolean().describe('Include binary content') }),
    output: shape<null>(),
    stream: shape<string>(),
  }),
  'changes.commit': operation({
    description: "Commit all that is uncommitted in a session's worktrees, or some files of its own, as the user.",
    subject: 'session',
    need: 'manage',
    input: z.strictObject({
      session: sessionRef,
      message: argument(100_000).trim().min(1, 'Write a message.'),
      paths: files.optional(),
    }),
    output: shape<(Committed & { repo: string })[]>(),
  }),
  'checkpoint.list': operation({
    description: "List the checkpoints of a session's worktree, latest first.",
    subject: 'session',
    need: 'read',
    input: z.strictObject({ session: sessionRef }),
    output: shape<Checkpoint[]>(),
  }),
  'checkpoint.restore': operation({
    description: "Put a worktree's files back as they were at a checkpoint. Commits, the index and others' work stay.",
    subject: 'session',
    need: 'manage',
    input: z.strictObject({
      session: sessionRef,
      checkpoint,
      only: z.strictObject({ worktreeId: word, paths: files }).optional().describe('Leave all other files as they are'),
    }),
    output: shape<Rewound>(),
  }),
}
