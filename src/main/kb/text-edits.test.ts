import { expect, test } from 'vitest'
import { criteriaIn, wikilinksIn, withProgress } from './body'
import { editDocument } from './front-matter'

test('code is never taken for a criterion, a link or a heading', () => {
  expect(criteriaIn('- [ ] Real\n  ```md\n  - [x] Example\n  ```\n- [x] Real too')).toEqual({ done: 1, total: 2 })
  expect(wikilinksIn(`[[a|alias]] [[b#part]]\n\`\`\`\`\n\`\`\`\n[[c]]\n\`\`\`\`\n${'['.repeat(50_000)}`)).toEqual([
    'a',
    'b',
  ])
  const log = '## Progress\n- Ran\n```sh\n# all of them\nmake\n```\n'
  expect(withProgress(`${log}\n## Notes\n`, 'Done')).toBe(`${log}- Done\n\n## Notes\n`)
})

test('comments survive the removal of a field and an edit of the body', () => {
  const text = '---\ntitle: A\n# Ask Ann\nassignee: bo\nstatus: active\n# Last\nparent: b\n---\n'
  expect(editDocument(text, { assignee: null, parent: null })).toMatch(
    /title: A\n# Ask Ann\nstatus: active\n+# Last\n---/,
  )
  expect(editDocument('---\n# Only this\n---', {}, () => 'Body')).toBe('---\n# Only this\n---\nBody')
})
