import { z } from 'zod'
import { projectSettingsSchema, type ProjectSettings } from '../config-schema'
import type { ProjectCommands, Worktree } from '../project'
import { repoRef, word, worktreeRef } from './fields'
import { operation, shape } from './operation'

/** Commands for a repository that has none yet. `from` names the files that suggest them. */
export interface Proposal {
  settings: ProjectSettings
  from: string[]
  /** A sentence for each file that would have had a say, and cannot be read. */
  faults: string[]
}

/** The sennit.toml of a worktree or a branch may differ from that of the main checkout. */
const where = z.strictObject({
  repo: repoRef.optional(),
  worktree: worktreeRef.optional(),
  branch: word.optional().describe('Those that landing on this local branch goes by'),
})

export const setupOperations = {
  'project.commands': operation({
    description: 'Show the commands in force for a repository or a worktree, and its sennit.toml.',
    subject: 'checkout',
    need: 'read',
    input: where,
    output: shape<ProjectCommands>(),
  }),
  'project.settings': operation({
    description: "A project's own settings in config.toml, and the commands that its files suggest.",
    subject: 'project',
    need: 'inspect',
    input: z.strictObject({ repo: repoRef }),
    output: shape<{ settings: ProjectSettings; proposal: Proposal | null }>(),
  }),
  'project.configure': operation({
    description: "Set and remove keys of a project's table in config.toml.",
    subject: 'project',
    need: 'admin',
    input: z.strictObject({
      repo: repoRef,
      set: projectSettingsSchema.strict(),
      remove: z.array(projectSettingsSchema.keyof()).max(20).default([]),
    }),
    output: shape<null>(),
  }),
  'project.trust': operation({
    description: 'Approve the sennit.toml with this hash; refused if it has changed. Set-up that waited for it starts.',
    subject: 'checkout',
    need: 'admin',
    input: where.extend({ hash: word }),
    output: shape<ProjectCommands>(),
  }),
  'setup.retry': operation({
    description: "Run a worktree's set-up that failed or waits for a person, or with `skip` start its agents without.",
    subject: 'worktree',
    need: 'admin',
    input: z.strictObject({
      worktree: worktreeRef,
      skip: z.boolean().default(false),
      again: z.boolean().default(false).describe('Also if it has finished'),
    }),
    output: shape<Worktree>(),
  }),
}
