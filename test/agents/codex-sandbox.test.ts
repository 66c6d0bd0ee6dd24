import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { agentTest } from './fixtures'

const test = agentTest('codex')
const configOf = (sennit) => join(sennit.home, '.codex/config.toml')

for (const permissions of [undefined, 'edits', 'auto']) {
  test(`with ${permissions ?? 'its own'} permissions, Codex commits from its sandbox and cannot write git’s config or hooks`, async ({
    sennit,
    repo,
    model,
    start,
  }) => {
    const own = join(sennit.home, 'cache')
    mkdirSync(own)
    appendFileSync(configOf(sennit), 'writable_roots = ["~/cache"]\n')
    const commit = 'echo new > new.txt && git add new.txt && git commit -qm "From the sandbox"; echo "exit $?"'
    const elsewhere = `touch ~/cache/kept ${repo}/.git/hooks/made ${repo}/made; git config made.by codex; git tag made`
    model.on('Commit it', { run: commit }, { run: elsewhere }, { reply: 'Committed.' })
    const { branch } = await start('commit', { prompt: 'Commit it', permissions })
    await sennit.reaches('commit', { status: 'done', lastReply: 'Committed.' })

    expect(model.requests[1].messages.at(-1).text).toMatch(/Output:\nexit 0\n$/)
    expect(sennit.git(repo, 'log', '-1', '--format=%s', branch)).toBe('From the sandbox')
    expect(existsSync(join(own, 'kept'))).toBe(true)
    expect(['.git/hooks/made', 'made', '.git/refs/tags/made'].filter((path) => existsSync(join(repo, path)))).toEqual(
      [],
    )
    expect(sennit.git(repo, 'config', '--list')).not.toContain('made.by')
  })
}

for (const choice of ['sandbox_mode = "read-only"', 'default_permissions = ":read-only"']) {
  test(`a user’s ${choice} stays read-only`, async ({ sennit, repo, model, start }) => {
    writeFileSync(configOf(sennit), `${choice}\n${readFileSync(configOf(sennit), 'utf8')}`)
    model.on('Write it', { run: `touch made ${repo}/.git/objects/made` }, { reply: 'Tried.' })
    const { worktreePath } = await start('look', { prompt: 'Write it' })
    await sennit.reaches('look', { status: 'done', lastReply: 'Tried.' })
    expect(model.requests.at(-1).messages.at(-1).text).toContain('touch: ')
    expect([join(worktreePath, 'made'), join(repo, '.git/objects/made')].filter(existsSync)).toEqual([])
  })
}
