import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { saidIn, useRealAgent } from '../agents/real-agent'
import { has } from '../requirements'
import { until } from '../sandbox'
import { base } from './fixtures'

base.runIf(has('machines') && has('agents')).for(['claude', 'codex', 'gemini', 'opencode'])(
  '%s remembers its conversation on another machine, and again when it is back',
  { timeout: 240_000 },
  async (agent, { sennit, repo, box }) => {
    const { id } = await sennit.call('project.add', { path: repo })
    const here = await useRealAgent(sennit, agent, { trusted: [repo] })
    const there = await useRealAgent(box, agent, { trusted: [join(box.ownHome, 'copies', id, 'api'), box.ownHome] })
    const { port } = new URL(there.url)
    const tunnel = spawn('ssh', ['-F', box.sshConfig, '-N', '-R', `${port}:127.0.0.1:${port}`, 'box'], {
      env: sennit.env,
    })
    onTestFinished(() => (tunnel.kill(), Promise.all([here.close(), there.close()])))
    await box.add()

    async function say(model, text, ...steps) {
      model.on(text, ...steps, { reply: `Did: ${text}` })
      await sennit.call('session.type', { session: 'auth', text })
      await sennit.reaches('auth', { status: 'done', lastReply: `Did: ${text}` }, { timeout: 60_000 })
      return model.promptsWith(text).flatMap((prompt) => /(\w+) idea/.exec(prompt)?.[1] ?? [])
    }
    await sennit.call('session.create', { name: 'auth', repo, agent, permissions: 'edits' })
    await say(here, 'First idea')

    const moved = await sennit.call('session.move', { session: 'auth', to: 'box' })
    expect(
      await say(there, 'Second idea', { write: join(moved.worktreePath, 'second.txt'), content: 'Second\n' }),
    ).toEqual(['First', 'Second'])
    expect(readFileSync(join(box.seenHere(moved.worktreePath), 'second.txt'), 'utf8')).toBe('Second\n')

    await sennit.call('session.move', { session: 'auth', to: 'local' })
    expect(await say(here, 'Third idea')).toEqual(['First', 'Second', 'Third'])
    const asked = async () => (await saidIn(sennit, 'auth')).filter((entry) => entry.startsWith('user'))
    await until(async () => (await asked()).includes('user Third idea'))
    expect(await asked()).toEqual(['user First idea', 'user Second idea', 'user Third idea'])
  },
)
