import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { quotedPaths } from './typed-text'

test('a shell reads each dropped path as one word, unchanged', () => {
  const paths = ['/tmp/two words.png', "/tmp/it's $HOME `here`", '/tmp/$&é\\*']
  expect(execFileSync('sh', ['-c', `printf '%s\\n' ${quotedPaths(paths)}`], { encoding: 'utf8' })).toBe(
    `${paths.join('\n')}\n`,
  )
})
