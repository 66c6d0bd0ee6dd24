import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { commitIn } from '../landing'
import { png } from '../png'
import { writeFiles } from '../sandbox'
import { agentTest } from './fixtures'
import { SLOW, STARTING } from './watched-agent'

for (const agent of ['claude', 'codex', 'gemini', 'opencode']) {
  const test = agentTest(agent)
  describe(agent, () => {
    test(
      'starts in a package, reads an attachment unasked, and edits above its folder',
      SLOW,
      async ({ sennit, repo, model, start }) => {
        commitIn(sennit, repo, 'Web', { 'web/package.json': '{}' })
        const attach = [{ name: 'spec.txt', data: btoa('The menu is mauve.') }]
        const pathIn = ({ messages }) => /\/[^\s"]*spec\.txt/.exec(messages.map(({ text }) => text).join('\n'))[0]
        const top = join(sennit.paths.worktrees, 'api/menu')
        model.on(
          'Build it',
          (request) => ({ read: pathIn(request) }),
          { write: 'here.txt', content: 'x' },
          { write: join(top, 'above.txt'), content: 'x' },
          { reply: 'Built.' },
        )
        await start('menu', { prompt: 'Build it', dir: 'web', attach, permissions: 'edits' })
        await sennit.reaches('menu', { status: 'done', lastReply: 'Built.' }, STARTING)
        expect(model.timesTold('The menu is mauve.')).toBeGreaterThan(0)
        expect(['web/here.txt', 'above.txt'].map((file) => existsSync(join(top, file)))).toEqual([true, true])
      },
    )

    if (agent !== 'claude' && agent !== 'codex') return
    test('shows the model an attached image, and a pasted one', SLOW, async ({ sennit, repo, model }) => {
      const images = () => model.timesTold('image/png')
      writeFiles(sennit.root, { 'shot.png': png(32) })
      model.on('Look', { reply: 'Seen.' })
      await sennit.cli('new', 'a', '--repo', repo, '--agent', agent, '--prompt', 'Look', '--attach', 'shot.png')
      await sennit.reaches('a', { status: 'done' }, STARTING)
      expect(images()).toBe(1)

      const files = [{ name: 'image.png', data: png(32).toString('base64') }]
      const [path] = await sennit.call('session.attach', { session: 'a', files })
      await sennit.call('session.type', { session: 'a', text: `\x1b[200~'${path}' \x1b[201~`, submit: false })
      await sennit.shows('a', /Image #\d/)
    })
  })
}
