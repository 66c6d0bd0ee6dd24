import { recordTable } from '../platform/records'

export const worktreeSchema = [
  recordTable('projects', "path TEXT AS (data ->> 'path') UNIQUE"),
  recordTable('worktrees', "projectId TEXT AS (data ->> 'projectId')"),
].join('\n')
