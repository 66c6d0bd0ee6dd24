import { expect, test } from 'vitest'
import { linesAt, locate } from './commented-lines'

const text = (words) => `${words.replaceAll(' ', '\n')}\n`
const file = {
  before: text('a b old } c d }'),
  after: text('new new a b } c d }'),
  hunks: [
    { before: [0, 0], after: [0, 2] },
    { before: [2, 3], after: [4, 4] },
  ],
}

test.each([
  ['a removed line', 'before', 3, file.after, { line: 5, isThere: false }],
  ['an unchanged line of the old side', 'before', 5, file.after, { line: 6, isThere: true }],
  ['a line that has moved down since', 'after', 6, text('x y z new new a b } c d }'), { line: 9, isThere: true }],
  ['one of several equal lines', 'after', 5, text('x y z new new a b } c d }'), { line: 8, isThere: true }],
  ['a line that has been rewritten', 'after', 6, text('x a b } C d }'), { line: 5, isThere: false }],
  ['a file that has been rewritten', 'after', 6, text('all else'), { line: null, isThere: false }],
])('a comment on %s finds its place', (_name, side, line, present, expected) => {
  expect(locate(present.replaceAll('\n', '\r\n'), linesAt(file, side, line, line))).toEqual(expected)
})
