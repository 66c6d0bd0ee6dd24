import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { agentTest } from './fixtures'

const AGENTS = [
  { agent: 'claude', settings: '.claude/settings.json', permissions: 'edits' },
  { agent: 'codex', settings: '.codex/config.toml' },
]

const read = (...path) => readFileSync(join(...path), 'utf8')

for (const { agent, settings, permissions } of AGENTS) {
  agentTest(agent)(
    `a fork of ${agent} remembers the conversation, and edits its own worktree and included folder`,
    async ({ sennit, model, start }) => {
      const settingsBefore = read(sennit.home, settings)
      sennit.repo('lib')
      sennit.config('[[repos]]\npath = "~/Code/api"\nincludes = ["~/Code/lib"]')
      const say = async (session, text, ...steps) => {
        model.on(text, ...steps, { reply: `Did: ${text}` })
        await sennit.call('session.type', { session, text })
        await sennit.reaches(session, { status: 'done', lastReply: `Did: ${text}` })
        return model.promptsWith(text).map((prompt) => prompt.trim())
      }

      const source = await start('source', { permissions })
      await say('source', 'First idea', { write: join(source.includes[0].path, 'first.txt'), content: 'First\n' })
      expect(read(source.includes[0].path, 'first.txt')).toBe('First\n')

      model.on(
        'Second idea',
        { write: 'second.txt', content: 'Second\n' },
        { write: '../lib/second.txt', content: 'Included\n' },
        { reply: 'Forked.' },
      )
      const fork = await sennit.call('session.fork', { session: 'source', name: 'fork', prompt: 'Second idea' })
      expect(fork.keptConversation).toBe(true)
      await sennit.reaches('fork', { status: 'done', lastReply: 'Forked.' })
      const next = model.requests.find(({ messages }) => messages.some(({ text }) => text.includes('Second idea')))
      const history = next.messages.map(({ text }) => text.trim())
      expect(history).toEqual(expect.arrayContaining(['First idea', 'Did: First idea']))
      expect(read(fork.worktreePath, 'second.txt')).toBe('Second\n')
      expect(read(fork.includes[0].path, 'second.txt')).toBe('Included\n')
      const inSource = [source.worktreePath, source.includes[0].path].map((folder) => join(folder, 'second.txt'))
      expect(inSource.filter(existsSync)).toEqual([])

      // From here on each has a conversation of its own.
      await sennit.call('session.stop', { session: 'fork' })
      await sennit.call('session.resume', { session: 'fork' })
      const third = { write: '../lib/third.txt', content: 'Third\n' }
      expect(await say('fork', 'Third idea', third)).toEqual(['First idea', 'Second idea', 'Third idea'])
      expect(read(fork.includes[0].path, 'third.txt')).toBe('Third\n')
      expect(await say('source', 'Fourth idea')).toEqual(['First idea', 'Fourth idea'])
      expect(read(sennit.home, settings)).toBe(settingsBefore)
    },
  )
}
