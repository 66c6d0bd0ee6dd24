import { z } from 'zod'
import type { Project } from '../project'
import { nothing, path, repoRef, text } from './fields'
import { operation, shape } from './operation'

export const projectOperations = {
  'project.add': operation({
    description:
      'Add the git repository that holds a folder. Adding it again returns the same project, also if it has moved.',
    subject: 'engine',
    need: 'write',
    input: z.strictObject({ path: repoRef.describe('Absolute, or starting with ~. On another machine: box:~/api') }),
    output: shape<Project>(),
  }),
  'project.list': operation({
    description: 'List projects.',
    subject: 'engine',
    need: 'read',
    input: nothing,
    output: shape<Project[]>(),
  }),
  'project.move': operation({
    description: 'Re-point a project at the folder to which its repository was moved or renamed.',
    subject: 'project',
    need: 'admin',
    input: z.strictObject({ repo: repoRef, path: path.describe('Where it is now: absolute, or starting with ~') }),
    output: shape<Project>(),
  }),
  'project.remove': operation({
    description: 'Forget a project that has no sessions. Its files stay.',
    subject: 'project',
    need: 'admin',
    input: z.strictObject({ repo: repoRef }),
    output: shape<Project>(),
  }),
  'project.branches': operation({
    description: "List a project's branches, most recently committed first, and the one new worktrees start from.",
    subject: 'project',
    need: 'read',
    input: z.strictObject({ repo: repoRef }),
    output: shape<{ branches: string[]; defaultBase: string }>(),
  }),
  'project.files': operation({
    description: "Complete a partly typed path with the files of a project's main checkout, best first.",
    subject: 'project',
    need: 'inspect',
    input: z.strictObject({ repo: repoRef, query: text(4096), dir: path.optional().describe('Only those under it') }),
    output: shape<string[]>(),
  }),
  'project.packages': operation({
    description: 'List the folders of a project that hold a package of their own.',
    subject: 'project',
    need: 'inspect',
    input: z.strictObject({ repo: repoRef }),
    output: shape<string[]>(),
  }),
  'folder.list': operation({
    description: 'Complete a partly typed path with the folders it could be, for choosing a repository.',
    subject: 'engine',
    need: 'inspect',
    input: z.strictObject({ path }),
    output: shape<{ path: string; isRepository: boolean }[]>(),
  }),
  'demo.start': operation({
    description: 'Make a throw-away sample repository and start scripted agents in it.',
    subject: 'engine',
    need: 'admin',
    input: nothing,
    output: shape<Project>(),
  }),
  'demo.remove': operation({
    description: "Remove the demo's sessions, repository and agent for good.",
    subject: 'engine',
    need: 'admin',
    input: nothing,
    output: shape<null>(),
  }),
}
