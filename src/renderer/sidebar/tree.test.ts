import { expect, test } from 'vitest'
import { treeRows } from './tree'

const session = (id, more = {}) => ({ id, projectId: 'api', worktreeId: id, parent: null, attention: null, ...more })
const state = {
  projects: [{ id: 'api' }, { id: 'web' }],
  worktrees: [{ id: 'shared' }, { id: 'lead' }],
  sessions: [
    session('lead'),
    session('left', { worktreeId: 'shared' }),
    session('child', { parent: 'lead', attention: {} }),
    session('right', { worktreeId: 'shared' }),
    session('abroad', { parent: 'lead', projectId: 'web' }),
  ],
}

test('children nest, and a worktree shows only when sessions share it', () => {
  expect(treeRows(state, []).map(({ kind, id, depth }) => `${depth ?? kind} ${id}`)).toEqual([
    'project api',
    '0 lead',
    '1 child',
    'worktree shared',
    '1 left',
    '1 right',
    'project web',
    '0 abroad',
  ])
})

test('a folded project still counts who needs you', () => {
  expect(treeRows(state, ['api', 'web'])).toMatchObject([{ needingYou: 1 }, { needingYou: 0 }])
})
