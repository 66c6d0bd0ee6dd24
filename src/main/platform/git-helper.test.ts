import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { test } from '../../../test/fixtures'
import { projectRoot, until, writeFiles } from '../../../test/sandbox'
import { SennitError } from '../../shared/errors'
import { gitInHelper } from './git-helper'
import { createLifetime } from './lifetime'

/** A worker that first runs `script`, which shows by its variable that a command came through it. */
async function readyGit({ env, root }, script = '') {
  writeFiles(root, {
    'worker.cjs': `process.on('message', ({ call }) => {
      call[2].env.GIT_EDITOR = 'in the worker'; ${script} })
    require(${JSON.stringify(join(projectRoot, 'dist/git-worker.cjs'))})`,
  })
  const lifetime = createLifetime()
  onTestFinished(lifetime[Symbol.dispose])
  const run = gitInHelper(join(root, 'worker.cjs'), lifetime)
  const git = (cwd, args, options) => run(cwd, args, { env, ...options })
  await until(async () => String((await git(root, ['var', 'GIT_EDITOR'])).stdout) === 'in the worker\n')
  return git
}

test('bytes, time-outs and errors come back from the worker as they are', async ({ sennit, repo }) => {
  const git = await readyGit(sennit)
  const input = Buffer.from([0, 0xff, 0xfe, 10])
  const id = String((await git(repo, ['hash-object', '-w', '--stdin'], { input })).stdout).trim()
  expect(await git(repo, ['cat-file', 'blob', id])).toEqual({ code: 0, stdout: input, stderr: '' })

  await expect(git(repo, ['-c', 'alias.hang=!sleep 600', 'hang'], { timeoutMs: 100 })).rejects.toThrow('did not finish')
  const missing = await git(join(repo, 'gone'), ['status']).catch((error) => error)
  expect([missing instanceof SennitError, missing.code]).toEqual([true, 'not-found'])
  await expect(git(repo, ['x'.repeat(3_000_000)])).rejects.toMatchObject({ code: 'E2BIG' })
})

test('a worker that dies fails its command, and the next one runs', async ({ sennit, repo }) => {
  const git = await readyGit(sennit, "if (call[1][0] === 'fatal') process.exit(1)")
  await expect(git(repo, ['fatal'])).rejects.toThrow('Lost track of git')
  await until(async () => (await git(repo, ['status'])).code === 0)
})
