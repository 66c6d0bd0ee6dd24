import { expect, test } from 'vitest'
import { spellOutHidden } from './hidden-characters'

test('a file up for approval hides nothing, and one saved on Windows reads cleanly', () => {
  expect(spellOutHidden('a\u202Eb\rc')).toBe('a‹U+202E›b‹U+D›c')
  expect(spellOutHidden('\uFEFFsetup =\t"é"\r\n')).toBe('setup =\t"é"\r\n')
})
