import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { asShellScript, variableOf } from './shell-script'

const VALUE = `a  * $(echo b) 'c" \\`

test.each([
  ['printf %s {branch}', VALUE],
  [`printf %s "{branch}" '{branch}'`, VALUE + VALUE],
  ["# don't mind this\nprintf %s {branch}", VALUE],
  ["printf %s it\\'s{branch}", `it's${VALUE}`],
  ['printf %s "$(printf %s {branch})" "`printf %s {branch}`"', VALUE + VALUE],
  [`printf %s "$(printf '<%s>' {changed_files}) {changed_files}"`, '<x  y><*> x  y *'],
  ['printf %s {owner}/\\{repo}', '{owner}/{repo}'],
])('a value arrives as it is in %j', (command, expected) => {
  const env = { PATH: process.env.PATH, [variableOf('branch')]: VALUE }
  const args = ['--norc', '-ec', asShellScript(command), 'name', 'x  y', '*']
  expect(execFileSync('bash', args, { env, encoding: 'utf8' })).toBe(expected)
})
